import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readdir, readFile, realpath, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { ContainerError, RuntimeUnavailableError } from "../index.ts";
import { aSpec, finalOutput, finalState, firstOutput, framesOf, launch, textOf } from "../test-support/containers.ts";
import { describeDriverContract } from "../test-support/driver-contract.ts";
import { describeRuntimeContract } from "../test-support/runtime-contract.ts";
import { create } from "./index.ts";
import { ProcessDriver } from "./process-driver.ts";

const dataDir = await realpath(await mkdtemp(join(tmpdir(), "slipway-process-")));
const options = { storeId: "store", dataDir, maxLogBytes: 100_000 };
const driver = new ProcessDriver(options);
const shimPath = fileURLToPath(new URL("./process-shim.mjs", import.meta.url));
const folderOf = (id) => join(dataDir, "processes", "store", id);
const isRunning = (pid) => /^[^Z]/.test(`${spawnSync("ps", ["-o", "state=", "-p", pid]).stdout}`.trim());
const pidsFrom = async (id) => (await firstOutput(driver, id)).split(" ").map(Number);

afterEach(async () => {
  vi.unstubAllEnvs();
  for (const { id } of await driver.list()) await driver.remove(id);
});
afterAll(() => rm(dataDir, { recursive: true }));

describeRuntimeContract((store) => create({ ...options, ...store }));
describeDriverContract((store) => new ProcessDriver({ ...options, ...store }));

describe("starting", () => {
  it("says what it does not enforce", async () => {
    expect((await driver.probe()).description).toMatch(/no isolation.*images.*memory.*ignored/);
  });

  it("is unavailable when its folder cannot be made", async () => {
    const broken = new ProcessDriver({ ...options, dataDir: shimPath });
    await expect(broken.probe()).rejects.toThrow(RuntimeUnavailableError);
    await expect(broken.create(aSpec())).rejects.toThrow(RuntimeUnavailableError);
  });

  it.each([
    [{}, "no command specified"],
    [{ command: ["true"], environment: { TOKEN: "secret\0" } }, 'exec: "true": invalid argument'],
    [{ command: ["sh"], environment: { PATH: "/nowhere" } }, 'exec: "sh": executable file not found in $PATH'],
  ])("fails %j", async (overrides, reason) => {
    const id = await driver.create(aSpec(overrides));
    await expect(driver.start(id)).rejects.toEqual(new ContainerError(reason));
    expect(await driver.inspect(id)).toEqual({ status: "failed", reason });
  });

  it("runs once among shims whose starters died, and never again", async () => {
    const id = await driver.create(aSpec({ command: ["sh", "-c", "echo ran >> runs"] }));
    const stdio = ["ignore", "ignore", "ignore", "pipe"];
    const shims = [1, 2, 3].map(() => spawn(process.execPath, [shimPath, folderOf(id)], { stdio }));
    for (const shim of shims) shim.stdio[3].destroy();
    await Promise.all([driver.start(id), ...shims.map((shim) => once(shim, "exit"))]);
    expect(await finalState(driver, id)).toMatchObject({ status: "exited", exitCode: 0 });
    await driver.start(id);
    expect(await readFile(join(folderOf(id), "home", "runs"), "utf8")).toBe("ran\n");
  });

  it("leaves nothing behind when a removal races a start", async () => {
    const marker = `sleep 600.${process.pid}`;
    for (const delayMs of [0, 20, 40, 60, 80]) {
      const id = await driver.create(aSpec({ command: marker.split(" ") }));
      const removal = new Promise((resolve) => setTimeout(resolve, delayMs)).then(() => driver.remove(id));
      await Promise.all([driver.start(id).catch((error) => expect(error).toBeInstanceOf(ContainerError)), removal]);
    }
    expect(await readdir(folderOf(""))).toEqual([]);
    expect(`${execFileSync("ps", ["-ax", "-o", "command="])}`).not.toContain(marker);
  });

  it("gives the command nothing of the host's environment but PATH", async () => {
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", "the host's");
    const id = await launch(driver, "", { command: ["env"], environment: { "a.b": "c" } });
    const variables = (await finalOutput(driver, id)).trim().split("\n");
    const home = `${folderOf(id)}/home`;
    const awsFiles = [`AWS_CONFIG_FILE=${home}/.aws/config`, `AWS_SHARED_CREDENTIALS_FILE=${home}/.aws/credentials`];
    expect(variables).toEqual([`PATH=${process.env.PATH}`, `HOME=${home}`, ...awsFiles, "a.b=c"]);
  });

  it("keeps the working directory inside the scratch folder", async () => {
    const id = await launch(driver, "pwd", { workingDirectory: "/../../srv/app" });
    expect(await finalOutput(driver, id)).toBe(`${folderOf(id)}/home/srv/app\n`);
  });

  it("takes a path for no container's id", async () => {
    const id = await driver.create(aSpec());
    await driver.remove(".");
    expect(await driver.inspect(`../store/${id}`)).toEqual({ status: "gone" });
    expect(await driver.inspect(id)).toEqual({ status: "created" });
  });

  it("reports a port as the container's own", async () => {
    const id = await launch(driver, "sleep 600", { ports: [{ containerPort: 8080, hostPort: 0, protocol: "tcp" }] });
    expect((await driver.inspect(id)).ports).toEqual([{ containerPort: 8080, hostPort: 8080, protocol: "tcp" }]);
  });
});

describe("ending", () => {
  it("reports death by a signal as 128 plus its number", async () => {
    expect(await finalState(driver, await launch(driver, "kill -TERM 0"))).toMatchObject({ exitCode: 143 });
  });

  it.runIf(process.platform === "linux").each([35, 64])("does so for the real-time signal %i too", async (signal) => {
    const healthCheck = { command: ["true"], intervalMs: 1, timeoutMs: 1_000, retries: 1, startPeriodMs: 0 };
    const ids = [
      await launch(driver, `kill -${signal} $$`),
      await launch(driver, `sleep 0.1; kill -${signal} $$`, { healthCheck }),
    ];
    for (const id of ids) expect(await finalState(driver, id)).toMatchObject({ exitCode: 128 + signal });
  });

  it.each([
    ["exit", "", () => undefined],
    ["kill", "wait", (id) => driver.signal(id, "kill")],
    ["removal", "wait", (id) => driver.remove(id)],
  ])("kills the rest of the group on %s", async (_, rest, end) => {
    const id = await launch(driver, `sleep 600 & echo $!; ${rest}`);
    const [background] = await pidsFrom(id);
    await end(id);
    await expect.poll(() => isRunning(background)).toBe(false);
  });

  it("does not wait for a process that left the group and holds the output open", async () => {
    const script = `const child = require("child_process").spawn("sleep", ["600"], { detached: true, stdio: "inherit" });
      child.unref(); console.log(String(child.pid));`;
    const id = await launch(driver, "", { command: [process.execPath, "-e", script] });
    const [daemon] = await pidsFrom(id);
    onTestFinished(() => process.kill(daemon));
    expect(await finalState(driver, id)).toMatchObject({ status: "exited", exitCode: 0 });
  });

  it.each(["SIGKILL", "SIGTERM"])("reports a loss and ends the command when the shim gets %s", async (signal) => {
    const changed = [];
    const subscription = new AbortController();
    onTestFinished(() => subscription.abort());
    await driver.watch((taskId) => changed.push(taskId), subscription.signal);
    const id = await launch(driver, "echo $PPID $$; exec sleep 600", { taskId: "t", environment: { HOME: "/none" } });
    const [shim, command] = await pidsFrom(id);
    process.kill(shim, signal);
    await expect.poll(() => changed).toContain("t");
    expect(await driver.inspect(id)).toEqual({ status: "lost", startedAtMs: expect.any(Number) });
    await expect.poll(() => isRunning(command)).toBe(false);
    expect(await pidsFrom(id)).toEqual([shim, command]);
  });

  it("finds the command of a shim that died before recording it", async () => {
    const id = await launch(driver, "echo $PPID $$; exec sleep 600");
    const [shim, command] = await pidsFrom(id);
    await rm(join(folderOf(id), "command.json"));
    process.kill(shim, "SIGKILL");
    expect(await finalState(driver, id)).toMatchObject({ status: "lost" });
    await expect.poll(() => isRunning(command)).toBe(false);
  });

  it("counts a shim that nobody reaps as dead", async () => {
    const id = await driver.create(aSpec({ command: ["sh", "-c", "echo $PPID; exec sleep 600"] }));
    const parent = spawn("sh", [
      "-c",
      '"$@" 3>/dev/null & exec sleep 600',
      "sh",
      process.execPath,
      shimPath,
      folderOf(id),
    ]);
    onTestFinished(() => parent.kill());
    const [shim] = await pidsFrom(id);
    process.kill(shim, "SIGKILL");
    expect(await finalState(driver, id)).toMatchObject({ status: "lost" });
  });

  it("never signals a process that took over a pid", async () => {
    const stranger = spawn("sleep", ["600"], { detached: true });
    onTestFinished(() => stranger.kill());
    const id = await driver.create(aSpec());
    const handle = { pid: stranger.pid, startTime: "earlier" };
    await writeFile(join(folderOf(id), "claim.json"), JSON.stringify({ shim: handle, startedAtMs: 1 }));
    await writeFile(join(folderOf(id), "command.json"), JSON.stringify(handle));
    await driver.signal(id, "kill");
    expect(await driver.inspect(id)).toEqual({ status: "lost", startedAtMs: 1 });
    await driver.remove(id);
    expect(existsSync(folderOf(id))).toBe(false);
    expect(isRunning(stranger.pid)).toBe(true);
  });
});

describe("endless output", () => {
  it("stays within its bound on disk, and can be read meanwhile", async () => {
    const id = await launch(driver, "yes");
    for (let readBytes = 0; readBytes <= 10 * options.maxLogBytes; ) {
      readBytes += textOf(await framesOf(driver, id)).length;
    }
    await driver.signal(id, "kill");
    await finalState(driver, id);
    const segments = (await readdir(folderOf(id))).filter((name) => name.startsWith("output-"));
    const sizes = await Promise.all(segments.map(async (name) => (await stat(join(folderOf(id), name))).size));
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(options.maxLogBytes);
  });
});

describe("refusal", () => {
  const port = (hostPort) => ({ containerPort: 80, hostPort, protocol: "tcp" });

  it.each([
    [{ mounts: [{ kind: "task", name: "v", containerPath: "/v", readOnly: false }] }, "mounts"],
    [{ tmpfs: [{ containerPath: "/t", sizeMiB: 1, options: [] }] }, "tmpfs"],
    [{ user: "nobody" }, "a user"],
    [{ gpus: 1 }, "GPUs"],
    [{ network: "none" }, "networking"],
    [{ readOnlyRoot: true }, "read-only"],
    [{ ports: [port(8080)] }, "host port"],
    [{ dropCapabilities: ["ALL"] }, "capabilities"],
  ])("refuses %j and makes nothing", async (overrides, feature) => {
    expect(driver.refusal(aSpec(overrides))).toContain(feature);
    await expect(driver.create(aSpec(overrides))).rejects.toThrow(ContainerError);
    expect(await driver.list()).toEqual([]);
  });

  it("accepts limits, and ports that need no mapping", () => {
    expect(driver.refusal(aSpec({ memoryMiB: 4, cpuShares: 2, gpus: 0, ports: [port(0), port(80)] }))).toBeUndefined();
  });
});
