import { readSettings } from "@slipway/config";
import { lockDataFolder } from "@slipway/managed-redis";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { createLog, startServer } from "./index.ts";

let redis;
beforeAll(async () => {
  redis = await startTestRedis();
  return redis.stop;
});

/** Starts the apps "first" and "second", and records each step of theirs. `hooks` run within those steps. */
function start({ isWhole, usesDataFolder, ...hooks } = {}) {
  const [steps, lines, lockedFolders] = [[], [], []];
  const createService = (name) => (context) => {
    lockedFolders.push(context.lockedFolder);
    const step = (verb) => async () => {
      steps.push(`${verb} ${name}`);
      await hooks[`${verb} ${name}`]?.();
    };
    return { prepare: step("prepare"), start: step("start"), stop: step("stop") };
  };
  const apps = ["first", "second"].map((name) => ({
    name,
    usesDataFolder,
    services: [{ name, isNeededAtStart: () => true, load: async () => ({ createService: createService(name) }) }],
  }));
  const createGateway = isWhole ? async () => () => ({}) : undefined;
  const settings = readSettings({ port: "0", redisUrl: redis.url, dataDir: redis.dataDir }, {});
  const started = startServer(
    { apps, runs: apps, createGateway },
    settings,
    createLog((line) => lines.push(line)),
  );
  onTestFinished(async () => (await started.catch(() => undefined))?.stop());
  return { started, steps, lines, lockedFolders };
}

it("prepares every app before any starts, and stops them once, in reverse", async () => {
  const { started, steps } = start();
  const server = await started;
  expect((await fetch(`${server.url}/_slipway/health`)).status).toBe(200);
  await Promise.all([server.stop(), server.stop()]);
  expect(steps).toEqual([
    "prepare first",
    "prepare second",
    "start first",
    "start second",
    "stop second",
    "stop first",
  ]);
  await expect(fetch(server.url)).rejects.toThrow();
});

it("tells a caller that it is shutting down, in AWS's format", async () => {
  let answer;
  const server = await start({
    async "stop first"() {
      const response = await fetch(server.url);
      answer = { status: response.status, ...(await response.json()) };
    },
  }).started;
  await server.stop();
  expect(answer).toEqual({ status: 503, __type: "ServiceUnavailableException", message: "Slipway is shutting down." });
});

it("stops the rest when one app fails to stop", async () => {
  const { started, steps, lines } = start({ "stop second": () => Promise.reject(new Error("Stuck")) });
  await (await started).stop();
  expect(steps.at(-1)).toBe("stop first");
  expect(lines).toEqual([expect.stringContaining("Stuck")]);
});

it("stops its apps and frees the folder when one fails to start", async () => {
  const { started, steps } = start({ isWhole: true, "start second": () => Promise.reject(new Error("No")) });
  await expect(started).rejects.toThrow("No");
  expect(steps.slice(-2)).toEqual(["stop second", "stop first"]);
  await (await lockDataFolder(redis.dataDir)).release();
});

it("names the folder only to the holder of its lock, and goes on without it if the lock is only wanted", async () => {
  const holder = start({ usesDataFolder: true });
  await holder.started;
  const standby = start({ usesDataFolder: true });
  await standby.started;
  expect([holder.lockedFolders[0], standby.lockedFolders[0]]).toEqual([
    expect.stringContaining(redis.dataDir),
    undefined,
  ]);
  await expect(start({ isWhole: true }).started).rejects.toThrow("in use by another Slipway");
});
