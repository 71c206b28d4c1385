import { utimesSync } from "node:fs";
import { redisPidOf } from "@slipway/managed-redis/testing";
import { describe, expect, it } from "vitest";
import { clientsFor } from "../support/clients.ts";
import { useClone } from "../support/clone.ts";
import { healthAt } from "../support/slipway.ts";

// These run in order: the first finds nothing installed, the second no build.
const { at, run } = useClone();
const SLOW = { timeout: 240_000 };

describe("pnpm dev", SLOW, () => {
  it("installs, serves one service to an SDK, and restarts it with its data when a source file changes", async () => {
    const dataDir = at(".slipway/dev");
    const dev = run("pnpm", "dev", "--filter", "@slipway/batch", "--", "--port", "0", "--data-dir", dataDir);
    const [, firstUrl] = await dev.prints(/batch service is ready at (\S+)\n/);
    const { arn } = await clientsFor(firstUrl).batch.createSchedulingPolicy({ name: "kept" });

    // The watcher may not have reached the file yet, so it is changed until the restart begins.
    const changeAndLook = () => {
      if (!dev.printed.stdout.includes("Restarting"))
        utimesSync(at("apps/batch/src/service.ts"), new Date(), new Date());
      return dev.printed.stdout;
    };
    await expect.poll(changeAndLook, { interval: 1_000 }).toContain("Restarting");
    await dev.prints(/Restarting[\s\S]*ready at/);
    const latestUrl = () => /[\s\S]*ready at (\S+)\n/.exec(dev.printed.stdout)[1];
    const policies = async () => (await clientsFor(latestUrl()).batch.listSchedulingPolicies({})).schedulingPolicies;
    await expect.poll(policies).toEqual([{ arn }]);

    await dev.pressCtrlC();
    await expect.poll(() => redisPidOf(dataDir)).toBeUndefined();
    await expect(fetch(latestUrl())).rejects.toThrow();
  });
});

describe("npm start", SLOW, () => {
  const dataDir = at(".slipway/start");
  const start = () =>
    run("npm", "start", "--silent", "--", "--port", "0", "--runtime", "process", "--data-dir", dataDir);

  it("builds, passes flags on, prints what to export, and stops cleanly on Ctrl-C", async () => {
    const npm = start();
    const [, url] = await npm.prints(/ready at (\S+)\n/);
    expect(await healthAt(url)).toMatchObject({ code: 200, runtime: { name: "process" } });
    expect(redisPidOf(dataDir)).toBeDefined();

    const { code, stdout, stderr } = await npm.pressCtrlC();
    expect(stdout.split("\n")).toEqual([
      `Slipway is ready at ${url}`,
      `Its web console is at ${url}/_slipway/`,
      "",
      `  export AWS_ENDPOINT_URL=${url} SLIPWAY_ENDPOINT=${url}`,
      "  export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_DEFAULT_REGION=us-east-1 AWS_REGION=us-east-1",
      "",
      "",
    ]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/^Runtime: .*\n$/) });
    expect(redisPidOf(dataDir)).toBeUndefined();
  });

  it("stops Slipway when npm alone gets SIGTERM", async () => {
    const npm = start();
    await npm.prints(/ready at/);
    await npm.signal("SIGTERM");
    expect(redisPidOf(dataDir)).toBeUndefined();
  });
});
