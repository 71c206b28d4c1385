import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { testImage } from "../engine/images.ts";
import { launch, ROOT } from "../support/process.ts";
import { ON_DOCKER, useSlipway } from "../support/slipway.ts";

const EXAMPLE = join(ROOT, "examples/pipeline");
const slipway = useSlipway([], ON_DOCKER);

it("splits, maps with one retry and reduces, and prints what its README shows", async () => {
  const script = join(slipway.folder, "pipeline.mjs");
  cpSync(join(EXAMPLE, "pipeline.mjs"), script);
  symlinkSync(join(ROOT, "e2e/node_modules"), join(slipway.folder, "node_modules"));
  const env = {
    AWS_ENDPOINT_URL: slipway.url,
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_REGION: "us-east-1",
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
    IMAGE: await testImage("node"),
  };
  const { code, stdout, stderr } = await launch([process.execPath, script], { env }).exited;
  expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/map:2 +attempt 2 +exit 0.*2262 primes up to 20000\n$/s);
  expect(readFileSync(join(EXAMPLE, "README.md"), "utf8").replaceAll("\r\n", "\n")).toContain(stdout);
});
