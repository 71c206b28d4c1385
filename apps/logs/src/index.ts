import { createApi, logsService } from "@slipway/aws-protocol";
import { cutFinishedStreams, logLimitsOf, PURGE_QUEUE, purgeDeletedLogs } from "@slipway/logs-state";
import { QueueWorker } from "@slipway/queues";
import type { App, AppContext, Program } from "@slipway/service";
import * as operations from "./operations/index.ts";

export function createLogs({ store, transport, settings, log }: AppContext): App {
  const look = async () => {
    const hasMore = (await purgeDeletedLogs(store)) || (await cutFinishedStreams(store, logLimitsOf(settings)));
    return hasMore ? store.nowMs() : undefined;
  };
  const purger = new QueueWorker({ store, transport, queue: PURGE_QUEUE, concurrency: 1, look, onError: log.failure });
  return {
    name: "logs",
    api: createApi(logsService, operations, { store, settings }, () => import("./coverage.ts")),
    async start() {
      purger.start();
      // Stored data may hold remnants that have no wake-up, or more than a lowered limit allows.
      purger.wake("all");
    },
    stop: () => purger.stop(),
  };
}

export const logsAlone: Program = { name: "logs", assemble: ({ mount }) => mount(createLogs) };
