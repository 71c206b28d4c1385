// The parameters that AWS publishes in every account, as far as templates for containers read them.
import { createHash } from "node:crypto";
import type { Scope } from "@slipway/aws-protocol";
import type { Parameter } from "./parameter.ts";

const PUBLISHED_AT_MS = Date.UTC(2025, 0, 1);
const ECS_IMAGE =
  /^ecs\/optimized-ami\/(amazon-linux(?:-2|-2023)?(?:\/[\w.-]+){0,2}?\/(?:recommended|a[lm][\w.-]+-ecs-[\w.-]+))(?:\/(\w+))?$/;
const OTHER_IMAGES = [
  /^ami-amazon-linux-latest\/[\w.-]+$/,
  /^ami-windows-latest\/[\w.-]+(\/image_id)?$/,
  /^bottlerocket\/[\w./-]+\/image_id$/,
  /^canonical\/ubuntu\/[\w./-]+\/ami-id$/,
  /^eks\/optimized-ami\/[\w./-]+\/image_id$/,
];

/** No instance is ever launched, so an image's id only has to have the form, and to stay the same. */
const imageIdOf = (region: string, path: string) =>
  `ami-${createHash("sha256").update(`${region} ${path}`).digest("hex").slice(0, 17)}`;

function publicValue(region: string, path: string): string | undefined {
  const [, tag] = /^aws-for-fluent-bit\/((?:init-|debug-)?(?:stable|latest|\d[\d.]*))$/.exec(path) ?? [];
  // AWS names a registry that needs its credentials. The public gallery has the same image.
  if (tag) return `public.ecr.aws/aws-observability/aws-for-fluent-bit:${tag}`;
  if (OTHER_IMAGES.some((pattern) => pattern.test(path))) return imageIdOf(region, path);
  const [, image, member] = ECS_IMAGE.exec(path) ?? [];
  if (!image) return undefined;
  const details = {
    schema_version: 1,
    image_id: imageIdOf(region, image),
    image_name: `ecs-optimized-${image.replaceAll("/", "-")}`,
    os: "Amazon Linux",
  };
  return member
    ? Object.entries(details)
        .find(([key]) => key === member)?.[1]
        .toString()
    : JSON.stringify(details);
}

export function publicParameter({ region }: Scope, reference: string): Parameter | undefined {
  const name = reference.replace(/^\/?/, "/");
  const [, path] = /^\/aws\/service\/(.{1,300})$/.exec(name) ?? [];
  const value = path && publicValue(region, path);
  if (!value) return undefined;
  return {
    scope: { account: "", region },
    name,
    current: { number: 1, type: "String", value, tier: "Standard", dataType: "text", modifiedAtMs: PUBLISHED_AT_MS },
    labels: [],
    tags: [],
  };
}
