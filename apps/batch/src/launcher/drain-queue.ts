import { jobIndexes, jobQueues, jobs, requestStop, type Stop } from "@slipway/batch-state";
import type { NextLook } from "@slipway/queues";
import { idsOf, type Store } from "@slipway/store";
import { deleteEmptyQueue } from "../resources/job-queue.ts";

const QUEUE_DELETED: Stop = { cause: "queue-deleted", reason: "Job queue was deleted" };
const LOOK_AGAIN_MS = 250;

/** Terminates the jobs of a queue that is being deleted, a page at each look, and deletes it when the last has ended. */
export async function drainQueue(store: Store, queueArn: string): Promise<NextLook> {
  const unfinished = jobIndexes.unfinishedInQueue(queueArn);
  if ((await store.get(jobQueues, queueArn))?.status !== "DELETING") return undefined;
  for await (const page of store.pages(jobs, unfinished)) {
    const unstopped = page.filter((job) => requestStop(job, QUEUE_DELETED, store.nowMs()) !== job);
    if (unstopped.length === 0) continue;
    await store.transact(async (tx) => {
      // The name may belong to a new queue by now.
      if ((await tx.get(jobQueues, queueArn))?.status !== "DELETING") return;
      for (const job of await tx.getMany(jobs, idsOf(unstopped)))
        tx.put(jobs, requestStop(job, QUEUE_DELETED, tx.nowMs));
    });
    return store.nowMs();
  }
  return store.transact(async (tx) => {
    const [queue, left] = await Promise.all([tx.get(jobQueues, queueArn), tx.guardedSize(unfinished)]);
    if (queue?.status !== "DELETING") return undefined;
    if (left > 0) return tx.nowMs + LOOK_AGAIN_MS;
    deleteEmptyQueue(tx, queue);
    return undefined;
  });
}
