import { randomBytes } from "node:crypto";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { run } from "../engine/programs.ts";
import { launch, ROOT } from "../support/process.ts";
import { ON_DOCKER, useSlipway } from "../support/slipway.ts";

const EXAMPLE = join(ROOT, "examples/pipeline");
const fileSystemId = `fs-${randomBytes(8).toString("hex")}`;

// Hooks run in reverse, so this one finds no container that still uses the volume.
afterAll(async () => {
  const volume = await run("docker", ["volume", "ls", "--quiet", "--filter", `name=${fileSystemId}`]);
  if (volume) await run("docker", ["volume", "rm", volume]);
});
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
    FILE_SYSTEM_ID: fileSystemId,
  };
  const { code, stdout, stderr } = await launch([process.execPath, script], { env }).exited;
  expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/map:2 +attempt 2 +exit 0.*2262 primes up to 20000\n$/s);
  expect(readFileSync(join(EXAMPLE, "README.md"), "utf8").replaceAll("\r\n", "\n")).toContain(stdout);
});
