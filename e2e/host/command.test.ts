import { existsSync } from "node:fs";
import { join } from "node:path";
import { definitionsFor, flagOf } from "@slipway/config";
import { describe, expect, it } from "vitest";
import { APPS } from "../../apps/cli/src/apps.ts";
import manifest from "../../package.json" with { type: "json" };
import { launch, SLIPWAY } from "../support/process.ts";
import { TestSlipway } from "../support/slipway.ts";
import { send } from "./http.ts";

const run = (...args) => launch([...SLIPWAY, ...args]).exited;
const statusUnder = async (host, { url }) =>
  (await send(url, { path: "/v1/describejobqueues", headers: { host } })).status;

describe("the command", () => {
  it("prints the package's version", async () => {
    expect(await run("--version")).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
  });

  it("lists every setting in its help", async () => {
    const { stdout } = await run("start", "--help");
    for (const name of definitionsFor(APPS).keys()) expect(stdout).toContain(`  ${flagOf(name)} `);
  });

  it("lists the services when asked for another", async () => {
    const { code, stderr } = await run("serve", "s3");
    expect(code).toBe(2);
    expect(stderr).toMatch(/^error: .*gateway, ecs-runtime, batch, logs, .*cloudformation\.\n$/);
  });

  it("takes its settings from variables", async () => {
    await using slipway = await new TestSlipway().start([], { SLIPWAY_ALLOW_HOST: "one.test, two.test" });
    expect(existsSync(join(slipway.dataDir, "redis"))).toBe(true);
    expect((await slipway.health()).runtime.name).toBe("process");
    expect([await statusUnder("one.test", slipway), await statusUnder("two.test", slipway)]).toEqual([200, 200]);
  });

  it("prefers a flag to its variable", async () => {
    await using slipway = new TestSlipway();
    const dataDir = join(slipway.folder, "a folder with spaces");
    const flags = ["--data-dir", dataDir, "--port", "0", "--allow-host", "flag.test"];
    await slipway.start(flags, { SLIPWAY_PORT: "not a port", SLIPWAY_ALLOW_HOST: "variable.test" });
    expect([existsSync(dataDir), existsSync(slipway.dataDir)]).toEqual([true, false]);
    expect([await statusUnder("flag.test", slipway), await statusUnder("variable.test", slipway)]).toEqual([200, 403]);
  });
});
