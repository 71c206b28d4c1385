import {
  ARRAY_QUEUE,
  DEPENDENCY_QUEUE,
  LAUNCH_QUEUE,
  PROVISION_QUEUE,
  parseAttemptWatcherId,
  SCHEDULE_QUEUE,
  STATUS_SYNC_QUEUE,
} from "@slipway/batch-state";
import { type NextLook, QueueWorker } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import { releaseWaitersOfQueue } from "./jobs/dependencies.ts";
import { Attempts } from "./launcher/attempts.ts";
import { drainQueue } from "./launcher/drain-queue.ts";
import { lookAtJob } from "./launcher/look-at-job.ts";
import type { OperationContext } from "./operation.ts";
import { provisionEnvironment } from "./resources/provision.ts";
import type { CapacityFaults } from "./scheduler/capacity-faults.ts";
import { schedule } from "./scheduler/schedule.ts";
import type { Stalls } from "./scheduler/stalls.ts";

/** Batch's workers by queue. Any number of processes may run them side by side. */
export function createWorkers(
  context: OperationContext,
  { transport, log }: Pick<AppContext, "transport" | "log">,
  faults: CapacityFaults,
) {
  const { store } = context;
  const attempts = new Attempts(context);
  const stalls: Stalls = new Map();
  const worker = (queue: string, concurrency: number, look: (id: string) => Promise<NextLook>) =>
    new QueueWorker({ store, transport, queue, concurrency, look, onError: log.failure });
  return {
    [SCHEDULE_QUEUE]: worker(SCHEDULE_QUEUE, 4, (scopeKey) => schedule(context, scopeKey, { faults, stalls })),
    [LAUNCH_QUEUE]: worker(LAUNCH_QUEUE, 32, (jobId) => lookAtJob(store, attempts, jobId)),
    [ARRAY_QUEUE]: worker(ARRAY_QUEUE, 2, (parentId) => lookAtJob(store, attempts, parentId)),
    [DEPENDENCY_QUEUE]: worker(DEPENDENCY_QUEUE, 2, async (queueArn) =>
      (await releaseWaitersOfQueue(store, queueArn)) ? store.nowMs() : undefined,
    ),
    [STATUS_SYNC_QUEUE]: worker(STATUS_SYNC_QUEUE, 32, (id) => attempts.sync(parseAttemptWatcherId(id))),
    [PROVISION_QUEUE]: worker(PROVISION_QUEUE, 4, (arn) =>
      arn.includes(":job-queue/") ? drainQueue(store, arn) : provisionEnvironment(context, arn),
    ),
  };
}
