import {
  type ArrayParent,
  childIds,
  followMain,
  isArrayParent,
  isFinished,
  type Job,
  jobCounters,
  jobs,
  requestStop,
  rootIdOf,
  settleArray,
} from "@slipway/batch-state";
import type { NextLook } from "@slipway/queues";
import type { Store, Transaction } from "@slipway/store";
import type { Attempts } from "./attempts.ts";

/** Small, since each step of every other job may have to wait for one such commit. */
const CHILDREN_PER_COMMIT = 50;

/** Takes a job's next step, unless that is the scheduler's to take. */
export async function lookAtJob(store: Store, attempts: Attempts, jobId: string): Promise<NextLook> {
  const stored = await store.get(jobs, jobId);
  const job = stored?.node ? await store.transact((tx) => tendNode(tx, jobId)) : stored;
  if (!job || job.placement?.awaitsMain) return undefined;
  if (job.placement) return attempts.look(job, job.placement);
  const hasMore = job.array && (await store.transact((tx) => tendArray(tx, jobId)));
  return hasMore ? store.nowMs() : undefined;
}

async function tendNode(tx: Transaction, nodeId: string): Promise<Job | undefined> {
  const [node, parent] = await Promise.all([tx.get(jobs, nodeId), tx.get(jobs, rootIdOf(nodeId))]);
  return node && tx.put(jobs, followMain(node, parent, tx.nowMs));
}

/** Passes a parent's stop on to its children, or ends it once they all have. Answers whether to come back. */
async function tendArray(tx: Transaction, parentId: string): Promise<boolean> {
  const [parent, children] = await Promise.all([tx.get(jobs, parentId), tx.counters(jobCounters.children(parentId))]);
  if (!parent || !isArrayParent(parent)) return false;
  const settled = tx.put(jobs, settleArray(parent, children, tx.nowMs));
  return !isFinished(settled) && stopSomeChildren(tx, parent);
}

async function stopSomeChildren(tx: Transaction, parent: ArrayParent): Promise<boolean> {
  const { stop, array } = parent;
  const from = array.stopSentTo ?? 0;
  if (!stop || from >= array.created) return false;
  const stopSentTo = Math.min(array.created, from + CHILDREN_PER_COMMIT);
  for (const child of await tx.getMany(jobs, childIds(parent.id, from, stopSentTo)))
    tx.put(jobs, requestStop(child, stop, tx.nowMs));
  tx.put(jobs, { ...parent, array: { ...array, stopSentTo } });
  return stopSentTo < array.created;
}
