import {
  arrayIndexOf,
  dependencyPrefix,
  hasEndToPassOn,
  interruptIfStale,
  isFinished,
  type Job,
  jobIndexes,
  jobs,
  resolveDependency,
  rootIdOf,
  withEndPassedOn,
} from "@slipway/batch-state";
import { readGeneration } from "@slipway/engine-state";
import { idsOf, type Store, type Transaction } from "@slipway/store";

const WAITERS_PER_COMMIT = 50;

/**
 * Makes `job` wait for another, and marks that one so that its end is passed on.
 * Both are in one commit, so a dependency cannot finish unseen in between.
 */
export async function dependOn(tx: Transaction, job: Job, dependencyId: string): Promise<Job> {
  if (job.dependencyFailed || job.waitingFor.includes(dependencyId)) return job;
  const waiting = { ...job, waitingFor: [...job.waitingFor, dependencyId] };
  const dependency = await tx.get(jobs, dependencyId);
  if (dependency) {
    if (isFinished(dependency))
      return resolveDependency(waiting, dependencyId, dependency.status === "SUCCEEDED", tx.nowMs);
    if (!dependency.awaited) tx.put(jobs, { ...dependency, awaited: true });
    return waiting;
  }
  // An array's child that is not made yet. If the array was stopped, it never will be.
  const parent = await tx.get(jobs, rootIdOf(dependencyId));
  if (!parent?.array || parent.status !== "SUBMITTED") {
    return resolveDependency(waiting, dependencyId, parent?.status === "SUCCEEDED", tx.nowMs);
  }
  if (!parent.array.childrenAwaited) tx.put(jobs, { ...parent, array: { ...parent.array, childrenAwaited: true } });
  return waiting;
}

/** Tells some of those who wait for a queue's finished jobs. Answers whether more may be left. */
export function releaseWaitersOfQueue(store: Store, queueArn: string): Promise<boolean> {
  return store.transact(async (tx) => {
    const hits = await tx.scan(jobIndexes.endsToPassOn(queueArn), { limit: WAITERS_PER_COMMIT });
    return releaseWaiters(tx, await tx.getMany(jobs, idsOf(hits)));
  });
}

/** A failure goes on down a chain in the same commit. */
async function releaseWaiters(tx: Transaction, finished: Job[]): Promise<boolean> {
  let room = WAITERS_PER_COMMIT;
  const waits = await findWaits(tx, finished, room);
  // Only an empty scan is the last. A short one may have missed children that have since taken over their parent's wait.
  for (const [i, job] of finished.entries()) if (waits[i]?.length === 0) tx.put(jobs, withEndPassedOn(job));
  for (let next = waits.flat(); next.length > 0; ) {
    const told = await tellWaiters(tx, next);
    room -= told.length;
    next = room > 0 ? (await findWaits(tx, told.filter(hasEndToPassOn), room)).flat() : [];
  }
  return room < WAITERS_PER_COMMIT || waits.some(({ length }) => length === 0);
}

interface Wait {
  waiterId: string;
  dependencyId: string;
}

/** For each job, its part of about `most` waits. */
function findWaits(tx: Transaction, finished: Job[], most: number): Promise<Wait[][]> {
  const limit = Math.ceil(most / finished.length);
  return Promise.all(
    finished.map(async ({ id }) => {
      // An array's end also releases those who wait for its children, some of which may never have been made.
      const prefix = arrayIndexOf(id) === undefined ? undefined : dependencyPrefix(id);
      const hits = await tx.scan(jobIndexes.waitingOn(rootIdOf(id)), { prefix, limit });
      return hits.map((hit) => ({ waiterId: hit.id, dependencyId: hit.order.trimEnd() }));
    }),
  );
}

/** Gives the waiters as they are afterwards. */
async function tellWaiters(tx: Transaction, waits: Wait[]): Promise<Job[]> {
  const [generation, known] = await Promise.all([
    readGeneration(tx),
    tx.getMany(jobs, [...new Set(waits.flatMap(({ waiterId, dependencyId }) => [waiterId, dependencyId]))]),
  ]);
  const byId = new Map(known.map((job) => [job.id, job]));
  return waits.flatMap(({ waiterId, dependencyId }) => {
    const waiter = byId.get(waiterId);
    if (!waiter) return [];
    const succeeded = byId.get(dependencyId)?.status === "SUCCEEDED";
    const next = resolveDependency(interruptIfStale(waiter, generation, tx.nowMs), dependencyId, succeeded, tx.nowMs);
    byId.set(waiterId, next);
    return tx.put(jobs, next);
  });
}
