import type { Scope } from "@slipway/aws-protocol";
import {
  type ArrayParent,
  admit,
  childId,
  childIds,
  interruptIfStale,
  isArrayParent,
  jobIndexes,
  jobQueues,
  jobQueuesIndex,
  jobs,
  newChild,
  recordChildrenCreated,
} from "@slipway/batch-state";
import { readGeneration } from "@slipway/engine-state";
import { idsOf, type Store, type Transaction } from "@slipway/store";
import { dependOn } from "../jobs/dependencies.ts";

const JOBS_PER_COMMIT = 200;

/** Gives each queue one commit, so that a large array delays only its own. Answers whether more may be waiting. */
export async function admitJobs(store: Store, scope: Scope): Promise<boolean> {
  if ((await store.size(jobIndexes.submitted(scope))) === 0) return false;
  const queues = await store.all(jobQueues, jobQueuesIndex(scope));
  const lines = queues.map(({ jobQueueArn }) => jobIndexes.inQueueByStatus(jobQueueArn, "SUBMITTED"));
  const sizes = await Promise.all(lines.map((line) => store.size(line)));
  let hasMore = false;
  for (const line of lines.filter((_, i) => sizes[i])) {
    if (await store.transact((tx) => admitOldest(tx, line))) hasMore = true;
  }
  return hasMore;
}

/**
 * Takes the oldest jobs of an index on to PENDING or RUNNABLE. An array's children are all made before any later job
 * is admitted, which keeps the queue first in, first out.
 */
async function admitOldest(tx: Transaction, index: string): Promise<boolean> {
  const hits = await tx.scan(index, { limit: JOBS_PER_COMMIT });
  if (hits.length === 0) return false;
  const [submitted, generation] = await Promise.all([tx.getMany(jobs, idsOf(hits)), readGeneration(tx)]);
  let room = JOBS_PER_COMMIT;
  for (const { id } of submitted) {
    // Read again, since an earlier job of this pass may have marked it as awaited.
    const stored = await tx.get(jobs, id);
    if (stored?.status !== "SUBMITTED") continue;
    const job = interruptIfStale(stored, generation, tx.nowMs);
    if (job.status === "SUBMITTED" && isArrayParent(job)) {
      room -= await createChildren(tx, job, room);
    } else {
      tx.put(jobs, admit(job, tx.nowMs));
      room--;
    }
    if (room === 0) return true;
  }
  // An unreadable record stays in the index. It must neither end the passes nor keep them going.
  return hits.length === JOBS_PER_COMMIT && room < JOBS_PER_COMMIT;
}

/** Makes up to `most` more children, and gives how many that was. */
async function createChildren(tx: Transaction, parent: ArrayParent, most: number): Promise<number> {
  const { size, created: from, sequential, pairedWith } = parent.array;
  const to = Math.min(size, from + most);
  // One round trip, where the loop would make one for each child.
  await tx.getMany(
    jobs,
    pairedWith.flatMap((id) => childIds(id, from, to)),
  );
  for (let index = from; index < to; index++) {
    const before = sequential && index > 0 ? [childId(parent.id, index - 1)] : [];
    let child = newChild(parent, index);
    for (const id of [...pairedWith.map((paired) => childId(paired, index)), ...before])
      child = await dependOn(tx, child, id);
    tx.put(jobs, admit(child, tx.nowMs));
  }
  tx.put(jobs, recordChildrenCreated(parent, to));
  return to - from;
}
