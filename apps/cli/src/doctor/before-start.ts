import { once } from "node:events";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import type { Settings } from "@slipway/config";
import { createRuntime } from "@slipway/drivers";
import { diskIsFull, engineObstacle, findRedisProgram, installCommand, isDiskFull } from "@slipway/managed-redis";
import { RedisBackend } from "@slipway/store";
import { platformObstacle } from "../platform.ts";
import { type Check, engineCheck } from "./check.ts";

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** What `slipway start` would meet with these settings. Nothing is started, installed or written. */
export async function checkBeforeStart(settings: Settings): Promise<Check[]> {
  const obstacle = platformObstacle();
  if (obstacle) return [{ name: "system", result: "problem", detail: obstacle }];
  const [port, engine] = await Promise.all([checkPort(settings), checkEngine(settings)]);
  const redis = await (settings.redisUrl ? checkGivenRedis(settings.redisUrl) : checkOwnRedis(settings));
  const reach: Check = { name: "reach", result: "skipped", detail: "It needs a running Slipway." };
  return [port, checkFolder(settings), redis, engine, reach];
}

async function checkPort({ host, port }: Settings): Promise<Check> {
  const server = createServer();
  try {
    await once(server.listen(port, host), "listening");
    return { name: "port", result: "ok", detail: port ? `${port} is free on ${host}.` : "A free one will be picked." };
  } catch (error) {
    const remedy = `Stop what is using it (\`lsof -i :${port}\` names it), or choose another --port or --host.`;
    return { name: "port", result: "problem", detail: messageOf(error), remedy };
  } finally {
    server.close();
  }
}

function checkFolder({ dataDir }: Settings): Check {
  let nearest = dataDir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a folder.`);
    accessSync(nearest, constants.W_OK | constants.X_OK);
    if (isDiskFull(nearest)) throw new Error(diskIsFull(dataDir));
    return { name: "data", result: "ok", detail: `${dataDir} can be written.` };
  } catch (error) {
    return { name: "data", result: "problem", detail: messageOf(error), remedy: "Choose another --data-dir." };
  }
}

async function checkEngine(settings: Settings): Promise<Check> {
  const { runtime: name } = settings;
  try {
    const runtime = await createRuntime(name, { ...settings, storeId: "doctor", maxLogBytes: 0 });
    if (!runtime.capabilities.runsImages)
      return engineCheck(true, `None is needed: --runtime ${name} runs commands directly.`);
    return engineCheck(true, (await runtime.probe()).description);
  } catch (error) {
    return engineCheck(false, messageOf(error));
  }
}

async function checkGivenRedis(url: string): Promise<Check> {
  try {
    const backend = await RedisBackend.connect(url, { connectWithinMs: 0 });
    const gaps = await backend.durabilityGaps().finally(() => backend.close());
    if (gaps.length === 0) return { name: "redis", result: "ok", detail: "The one at --redis-url answers." };
    const detail = "The one at --redis-url answers, but can lose accepted work in a crash.";
    return { name: "redis", result: "warning", detail, remedy: `Set: ${gaps.join(", ")}.` };
  } catch (error) {
    const remedy = "Start that Redis, correct --redis-url, or leave it out so that Slipway runs its own.";
    return { name: "redis", result: "problem", detail: `The one at --redis-url: ${messageOf(error)}`, remedy };
  }
}

async function checkOwnRedis({ dataDir }: Settings): Promise<Check> {
  const program = await findRedisProgram(join(dataDir, "redis"));
  if (program) return { name: "redis", result: "ok", detail: `Slipway will run ${program}.` };
  if (!(await engineObstacle()))
    return { name: "redis", result: "ok", detail: "None is on PATH, so it will run in a container." };
  const command = installCommand();
  const install = command ? `Run \`${command}\`` : "Install redis-server or valkey-server";
  const remedy = `${install}, start Docker, or give --redis-url.`;
  return { name: "redis", result: "problem", detail: "No suitable redis-server is on PATH.", remedy };
}
