// What `import "slipway"` gives.
import { readOptions } from "@slipway/config";
import { createLog, startServer } from "@slipway/service";
import { type RunningSlipway, runningSlipway, type StartOptions } from "@slipway/testing";
import { allInOne } from "./all-in-one.ts";
import { platformObstacle } from "./platform.ts";

export async function startSlipway({ log, ...options }: StartOptions = {}): Promise<RunningSlipway> {
  const obstacle = platformObstacle();
  if (obstacle) throw new Error(obstacle);
  const { dataDir, redisUrl, ephemeral = dataDir === undefined && redisUrl === undefined } = options;
  const settings = readOptions({ ...options, ephemeral }, { port: "0" }, allInOne.apps);
  const server = await startServer(allInOne, settings, createLog(log, settings.logLevel));
  return runningSlipway(server.url, server.stop);
}
