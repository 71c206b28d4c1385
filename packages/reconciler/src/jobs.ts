import {
  type AttemptReport,
  interruptIfStale,
  JOB_INTERRUPTED,
  jobArnOf,
  jobIndexes,
  jobs,
} from "@slipway/batch-state";
import { readGeneration } from "@slipway/engine-state";
import { idsOf, type Store, sortableNumber } from "@slipway/store";
import type { Finding, PassOptions } from "./finding.ts";
import type { ArnsById } from "./history.ts";

export interface JobRepair {
  store: Store;
  executor: { describeMany(taskArns: string[]): Promise<AttemptReport[]> };
  /** Batch's everyday look at a job. It resolves after the look, and never rejects. */
  lookNow(jobId: string): Promise<void>;
}

const STEP = 200;

export const jobArnsById: ArnsById = async (reader, ids) =>
  new Map((await reader.getMany(jobs, ids)).map((job) => [job.id, jobArnOf(job)]));

/** The first pass after a start: every job with an attempt under way catches up with its task. */
export async function adoptJobs(repair: JobRepair): Promise<Finding[]> {
  for await (const page of repair.store.pages(jobs, jobIndexes.placed)) {
    await Promise.all(page.map(({ id }) => repair.lookNow(id)));
  }
  return interruptStaleJobs(repair, { dryRun: false });
}

/** Fails the waiting jobs that were accepted before the restart marker. One with a task follows that task. */
export async function interruptStaleJobs({ store, lookNow }: JobRepair, { dryRun }: PassOptions): Promise<Finding[]> {
  const generation = await readGeneration(store);
  const findings: Finding[] = [];
  const parents: string[] = [];
  for (let after: string | undefined; ; ) {
    const hits = await store.scan(jobIndexes.unfinished, { to: sortableNumber(generation), after, limit: STEP });
    if (hits.length === 0) break;
    after = hits.at(-1)?.position;
    const changed = await store.transact(async (tx) =>
      (await tx.getMany(jobs, idsOf(hits))).flatMap((job) => {
        const next = interruptIfStale(job, generation, tx.nowMs);
        if (next === job) return [];
        return dryRun ? next : tx.put(jobs, next);
      }),
    );
    findings.push(
      ...changed.map(
        ({ id }): Finding => ({ kind: "interrupted-job", subject: id, action: `fail it: ${JOB_INTERRUPTED}` }),
      ),
    );
    parents.push(...changed.filter(({ array }) => array).map(({ id }) => id));
  }
  if (!dryRun) await Promise.all(parents.map(lookNow));
  return findings;
}
