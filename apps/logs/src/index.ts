import { createApi, logsService } from "@slipway/aws-protocol";
import { purgeDeletedLogs } from "@slipway/logs-state";
import { Repeater } from "@slipway/queues";
import type { App, AppContext, Program } from "@slipway/service";
import * as operations from "./operations/index.ts";

const PURGE_EVERY_MS = 1_000;

export function createLogs({ store, settings, log }: AppContext): App {
  // An unfinished delete is a record in an index, so this finds it whichever process began it, and after a crash.
  const purger = new Repeater(async () => ((await purgeDeletedLogs(store)) ? 0 : PURGE_EVERY_MS), log.failure);
  return {
    name: "logs",
    api: createApi(logsService, operations, { store, settings }, () => import("./coverage.ts")),
    start: async () => purger.runWithin(0),
    stop: () => purger.stop(),
  };
}

export const logsAlone: Program = { name: "logs", assemble: ({ mount }) => mount(createLogs) };
