// In format 1, a job's task was known by its `startedBy`, and a job's end was passed on by a look at that job.
import {
  attemptWatcher,
  isFinished,
  jobs,
  LAUNCH_QUEUE,
  STATUS_SYNC_QUEUE,
  withEndPassedOn,
} from "@slipway/batch-state";
import { type Task, taskArnOf, taskIndexes, tasks } from "@slipway/ecs-state";
import { idsOf, type Store } from "@slipway/store";
import { addHandles } from "./add-handles.ts";
import { splitStacks } from "./split-stacks.ts";
import { startRuleTimers } from "./start-rule-timers.ts";

const STARTED_BY_BATCH = "aws-batch/";

export async function toFormat2(store: Store): Promise<void> {
  // First, since any other write of a task drops the fields that it moves.
  await addHandles(store);
  await addWatchers(store, taskIndexes.live);
  await addWatchers(store, taskIndexes.stopped);
  await renameStatusSyncs(store);
  await listEndsToPassOn(store);
  await startRuleTimers(store);
  await splitStacks(store);
}

function watcherOf(task: Task) {
  if (!task.startedBy?.startsWith(STARTED_BY_BATCH)) return undefined;
  const jobId = task.startedBy.slice(STARTED_BY_BATCH.length).replace("_", ":").replace("/", "#");
  return attemptWatcher({ jobId, taskArn: taskArnOf(task) });
}

async function addWatchers(store: Store, index: string): Promise<void> {
  for await (const page of store.pages(tasks, index)) {
    await store.transact(async (tx) => {
      for (const task of await tx.getMany(tasks, idsOf(page))) {
        const watcher = !task.watchers && watcherOf(task);
        if (watcher) tx.put(tasks, { ...task, watchers: [watcher] });
      }
    });
  }
}

async function pendingIn(store: Store, queue: string) {
  const count = await store.pendingWakes(queue);
  return count === 0 ? [] : (await store.claimWakes(queue, Number.MAX_SAFE_INTEGER, count)).entries;
}

/** Their ids were task ARNs. */
async function renameStatusSyncs(store: Store): Promise<void> {
  for (const { id, token } of await pendingIn(store, STATUS_SYNC_QUEUE)) {
    if (!id.startsWith("arn:")) continue;
    await store.transact(async (tx) => {
      const [task] = await tx.getMany(tasks, [id.slice(id.lastIndexOf("/") + 1)]);
      for (const watcher of task?.watchers ?? []) tx.wake(watcher.queue, watcher.id);
    });
    await store.settleWake({ queue: STATUS_SYNC_QUEUE, id }, token, undefined);
  }
}

/** A finished job that still has a look to come may have dependants to tell. That look stays until this is done. */
async function listEndsToPassOn(store: Store): Promise<void> {
  const waitingForLook = await store.getMany(jobs, idsOf(await pendingIn(store, LAUNCH_QUEUE)));
  for (const { id } of waitingForLook.filter(isFinished)) {
    // In two commits, since only a change adds a record to an index.
    await store.update(jobs, id, withEndPassedOn);
    await store.update(jobs, id, (job) => ({ ...job, awaited: true }));
  }
}
