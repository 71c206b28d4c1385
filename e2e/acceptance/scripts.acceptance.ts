import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { useClone } from "../support/clone.ts";

const { at, run } = useClone();
const SLOW = { timeout: 240_000 };

/** Changes a file until the test ends. */
function edit(path, change) {
  const original = readFileSync(at(path), "utf8");
  writeFileSync(at(path), change(original));
  onTestFinished(() => writeFileSync(at(path), original));
}

const setUp = () => run(process.execPath, "scripts/setup.mjs", "--build").exited;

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
    edit("apps/gateway/src/gateway.ts", (text) => `${text}const = ;\n`);
    const { code, stderr } = await setUp();
    expect(code).toBe(1);
    expect(stderr).toMatch(/gateway\/src\/gateway\.ts:\d+[\s\S]*\nerror: The build failed\.\n$/);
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
