import type { Watcher } from "@slipway/store";
import { STATUS_SYNC_QUEUE } from "../queues.ts";

export interface AttemptRef {
  jobId: string;
  taskArn: string;
}

/** How Batch hears of an attempt's task. It names the task too, since the job may have moved on to another. */
export function attemptWatcher({ jobId, taskArn }: AttemptRef): Watcher {
  return { queue: STATUS_SYNC_QUEUE, id: `${jobId} ${taskArn}` };
}

export function parseAttemptWatcherId(id: string): AttemptRef {
  const [jobId = "", taskArn = ""] = id.split(" ");
  return { jobId, taskArn };
}

/** The job that a task runs, if any. */
export function jobIdOfTask({ watchers }: { watchers?: Watcher[] }): string | undefined {
  const watcher = watchers?.find(({ queue }) => queue === STATUS_SYNC_QUEUE);
  return watcher && parseAttemptWatcherId(watcher.id).jobId;
}
