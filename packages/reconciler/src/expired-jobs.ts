import { childIds, isFinished, jobIndexes, jobSpecs, jobs, otherNodeIdsOf } from "@slipway/batch-state";
import type { Store, Transaction } from "@slipway/store";
import type { Expiry } from "./pruner.ts";

const CHILDREN_PER_COMMIT = 200;

export const expiredJobs: Expiry = {
  finding: { kind: "expired-job", action: "delete it" },
  index: jobIndexes.finished,
  remove: pruneJob,
};

async function pruneJob(store: Store, id: string, dryRun: boolean): Promise<boolean> {
  for (;;) {
    const outcome = await store.transact((tx) => pruneJobStep(tx, id, dryRun));
    if (outcome !== "more") return outcome === "pruned";
  }
}

/** An array's children go first, from the last, so that a crash leaves the parent to say what remains. */
async function pruneJobStep(tx: Transaction, id: string, dryRun: boolean): Promise<"kept" | "more" | "pruned"> {
  const [job, spec, ...holders] = await Promise.all([
    tx.get(jobs, id),
    tx.get(jobSpecs, id),
    tx.guardedSize(jobIndexes.waitingOn(id)),
    tx.guardedSize(jobIndexes.pairedWith(id)),
  ]);
  if (!job || holders.some((count) => count > 0)) return "kept";
  const nodes = await tx.getMany(jobs, otherNodeIdsOf(job));
  if (!nodes.every(isFinished)) return "kept";
  if (dryRun) return "pruned";
  if (job.array?.created) {
    const created = Math.max(0, job.array.created - CHILDREN_PER_COMMIT);
    for (const child of await tx.getMany(jobs, childIds(id, created, job.array.created))) tx.delete(jobs, child);
    tx.put(jobs, { ...job, array: { ...job.array, created } });
    return "more";
  }
  for (const each of [job, ...nodes]) tx.delete(jobs, each);
  if (spec) tx.delete(jobSpecs, spec);
  return "pruned";
}
