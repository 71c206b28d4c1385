import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { redisPidOf } from "@slipway/managed-redis/testing";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { clientsFor } from "../support/clients.ts";
import { launch, ROOT } from "../support/process.ts";
import { temporaryFolder } from "../support/slipway.ts";
import { healthAt } from "./http.ts";

// These tests share a copy of the checkout, and run in order: the first finds nothing installed, the second no build.
const clone = temporaryFolder();
const at = (path) => join(clone, path);
const NOT_CLONED = [".git", "node_modules", "dist", ".turbo", ".slipway"];
const SLOW = { timeout: 240_000 };

/** The install takes its packages from the store that this checkout's own install filled. */
const OFFLINE = {
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
  npm_config_store_dir: /storeDir"?: "?([^"\n]+)/.exec(readFileSync(`${ROOT}node_modules/.modules.yaml`, "utf8"))[1],
  PATH: `${ROOT}node_modules/.bin:${process.env.PATH}`,
  NO_COLOR: "1",
};

beforeAll(() => cpSync(ROOT, clone, { recursive: true, filter: (path) => !NOT_CLONED.includes(basename(path)) }));
afterAll(() => rmSync(clone, { recursive: true, force: true, maxRetries: 5 }));

/** In a process group of its own, as a terminal would run it. */
function run(...command) {
  const started = launch(command, { cwd: clone, detached: true, env: OFFLINE });
  let ended = false;
  const exited = started.exited.finally(() => {
    ended = true;
  });
  const pressCtrlC = () => {
    if (!ended) process.kill(-started.pid, "SIGINT");
    return exited;
  };
  onTestFinished(pressCtrlC);
  return { ...started, pressCtrlC };
}

/** Changes a file until the test ends. */
function edit(path, change) {
  const original = readFileSync(at(path), "utf8");
  writeFileSync(at(path), change(original));
  onTestFinished(() => writeFileSync(at(path), original));
}

const setUp = () => run(process.execPath, "scripts/setup.mjs", "--build").exited;

describe("pnpm dev", SLOW, () => {
  it("installs, serves one service to an SDK, and restarts it with its data when a source file changes", async () => {
    const dataDir = at(".slipway/dev");
    const dev = run("pnpm", "dev", "--filter", "@slipway/batch", "--", "--port", "0", "--data-dir", dataDir);
    const [, firstUrl] = await dev.prints(/batch service is ready at (\S+)\n/);
    const { arn } = await clientsFor(firstUrl).batch.createSchedulingPolicy({ name: "kept" });

    // The watcher may not have reached the file yet, so it is changed until the restart begins.
    const changeAndLook = () => {
      if (!dev.printed.stdout.includes("Restarting")) utimesSync(at("apps/batch/src/main.ts"), new Date(), new Date());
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

describe("the set-up script", SLOW, () => {
  it("prints nothing and leaves the bundle alone when nothing has changed", async () => {
    await setUp();
    const builtAt = () => statSync(at("apps/cli/dist/main.js")).mtimeMs;
    const before = builtAt();
    expect(await setUp()).toMatchObject({ code: 0, stdout: "", stderr: "" });
    expect(builtAt()).toBe(before);
  });

  it.each([
    ["a package that the command uses through another", "packages/store/src/keys.ts", "globalThis.changedHere = true;"],
    ["a Lua script", "packages/store/src/lua/claim.lua", "-- changedHere"],
    ["the process shim", "packages/drivers/src/process/process-shim.mjs", "// changedHere"],
  ])("rebuilds after a change to %s", async (_, path, line) => {
    edit(path, (text) => `${text}${line}\n`);
    expect(await setUp()).toMatchObject({ code: 0 });
    const files = readdirSync(at("apps/cli/dist"), { recursive: true, withFileTypes: true }).filter((e) => e.isFile());
    const changed = files.filter(({ parentPath, name }) =>
      readFileSync(join(parentPath, name)).includes("changedHere"),
    );
    expect(changed.map(({ name }) => extname(name))).toContain(path.endsWith(".ts") ? ".js" : extname(path));
  });

  it("shows the error of a build that fails", async () => {
    edit("apps/gateway/src/routing.ts", (text) => `${text}const = ;\n`);
    const { code, stderr } = await setUp();
    expect(code).toBe(1);
    expect(stderr).toMatch(/gateway\/src\/routing\.ts:\d+[\s\S]*\nerror: The build failed\.\n$/);
  });

  it("gives one line on a Node that is too old", async () => {
    const pretend = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.9.0"})';
    expect(await run(process.execPath, "--import", pretend, "scripts/setup.mjs").exited).toMatchObject({
      code: 1,
      stderr: "error: Slipway needs Node 20.19 or newer, and this is 20.9.0. See https://nodejs.org.\n",
    });
  });

  it("rebuilds after a change to the root manifest", async () => {
    edit("package.json", (text) => text.replace(/"version": "[^"]+"/, '"version": "9.8.7"'));
    expect(await setUp()).toMatchObject({ code: 0 });
    expect(await run(process.execPath, "apps/cli/bin/slipway.js", "--version").exited).toMatchObject({
      stdout: "9.8.7\n",
    });
  });

  it("shows why an install fails, even when npm is silent, and leaves the lockfile alone", async () => {
    edit("packages/config/package.json", (text) => text.replace('"zod": "catalog:"', '"zod": "4.0.0"'));
    const { code, stderr } = await run("npm", "run", "--silent", "setup").exited;
    expect(code).toBe(1);
    expect(stderr).toMatch(/ERR_PNPM_OUTDATED_LOCKFILE[\s\S]*\nerror: The install failed\.\n$/);
  });
});

describe("the test script", SLOW, () => {
  it("runs every check, and counts each kind of failure", async () => {
    mkdirSync(at("e2e/planted"));
    writeFileSync(at("e2e/planted/unloadable.test.ts"), 'import "./missing.ts";\n');
    writeFileSync(
      at("e2e/planted/mixed.test.ts"),
      `import { beforeAll, describe, expect, it } from "vitest";
      it("passes, and leaves an unhandled error", () => void Promise.reject(new Error("stray")));
      it("fails", () => expect(1).toBe(2));
      describe("a suite whose hook fails", () => { beforeAll(() => expect(1).toBe(2)); it("is skipped", () => {}); });`,
    );
    edit("e2e/demo/main.ts", (text) => `${text}export const count: number = "one";\n`);
    const { code, stdout } = await run(process.execPath, "scripts/test.mjs", "e2e/planted").exited;
    expect(stdout).toMatch(/\nFailures in: lint, types, tests\n1 passed, 6 failed\n$/);
    expect(code).toBe(1);
  });
});
