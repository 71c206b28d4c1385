import { type Scope, sameScope } from "./scope.ts";

export interface Arn extends Scope {
  service: string;
  resource: string;
}

const ARN = /^arn:aws[a-z-]*:([^:]+):([^:]*):([^:]*):(.+)$/s;

function partitionOf(region: string): string {
  if (region.startsWith("cn-")) return "aws-cn";
  return region.startsWith("us-gov-") ? "aws-us-gov" : "aws";
}

export function formatArn(service: string, { account, region }: Scope, resource: string): string {
  const isGlobal = service === "iam" || service === "sts";
  return `arn:${partitionOf(region)}:${service}:${isGlobal ? "" : region}:${account}:${resource}`;
}

export function parseArn(text: string): Arn | undefined {
  const [, service, region = "", account = "", resource] = ARN.exec(text) ?? [];
  return service && resource ? { service, region, account, resource } : undefined;
}

/** The scope of an ARN that Slipway made. */
export function scopeOfArn(arn: string): Scope {
  const parsed = parseArn(arn);
  if (!parsed) throw new Error(`Not an ARN: ${arn}`);
  return { account: parsed.account, region: parsed.region };
}

/** What follows the last slash: a resource's name, or a task's id. */
export function lastArnSegment(arn: string): string {
  return arn.slice(arn.lastIndexOf("/") + 1);
}

/**
 * Reads an argument that may be a name or an ARN, and gives what follows `prefix` (such as `job-queue/`).
 * An ARN of another service, kind, account or region names nothing here.
 */
export function nameFromReference(
  reference: string,
  service: string,
  scope: Scope,
  prefix: string,
): string | undefined {
  const arn = parseArn(reference);
  if (!arn) return reference;
  const ours = arn.service === service && sameScope(arn, scope) && arn.resource.startsWith(prefix);
  return ours ? arn.resource.slice(prefix.length) : undefined;
}
