import { isFinished, jobIdOfTask, jobs, rootIdOf } from "@slipway/batch-state";
import { streamRefOf, type Task, taskIndexes, tasks } from "@slipway/ecs-state";
import { deleteLogStream } from "@slipway/logs-state";
import type { Store } from "@slipway/store";
import type { Expiry } from "./pruner.ts";

export const expiredTasks: Expiry = {
  finding: { kind: "expired-task", action: "delete it and its logs" },
  index: taskIndexes.stopped,
  // A task is the record that its token was used. It must outlast any RunTask that is still on its way.
  leastRetentionMs: 60_000,
  remove: pruneTask,
};

async function pruneTask(store: Store, id: string, dryRun: boolean): Promise<boolean> {
  const task = await store.get(tasks, id);
  if (!task || (await isNeededByJob(store, task))) return false;
  if (dryRun) return true;
  for (const container of task.containers) {
    const stream = streamRefOf(task, container);
    if (stream) await deleteLogStream(store, stream);
  }
  await store.transact(async (tx) => {
    const current = await tx.get(tasks, id);
    if (current) tx.delete(tasks, current);
  });
  return true;
}

/** Batch may not have read the task's outcome yet, and an unfinished job keeps its earlier attempts' logs. */
async function isNeededByJob(store: Store, { watchers }: Task): Promise<boolean> {
  const jobId = jobIdOfTask({ watchers });
  if (jobId === undefined) return false;
  // A node can outlast its job.
  const owners = await Promise.all([...new Set([jobId, rootIdOf(jobId)])].map((id) => store.get(jobs, id)));
  return owners.some((job) => job && !isFinished(job));
}
