import {
  type AttemptRef,
  type AttemptReport,
  applyLiveReport,
  applyReport,
  attemptWatcher,
  deadlineOf,
  finish,
  JOB_INTERRUPTED,
  type Job,
  jobSpecs,
  jobs,
  lostAttempt,
  type Placement,
  renewLaunchLease,
  rootIdOf,
  specOf,
  stopIfOverdue,
} from "@slipway/batch-state";
import { readGeneration } from "@slipway/engine-state";
import type { NextLook } from "@slipway/queues";
import type { Transaction } from "@slipway/store";
import type { OperationContext } from "../operation.ts";

const NO_LONGER_WANTED = "The job has moved on from this attempt";

type Context = Pick<OperationContext, "store" | "settings" | "executor">;

/** Keeps each job in step with what its executor says of its attempt. */
export class Attempts {
  private readonly context: Context;

  constructor(context: Context) {
    this.context = context;
  }

  /** Launches the attempt if need be, and stops it if it is unwanted or out of time. */
  async look(seen: Job, placement: Placement): Promise<NextLook> {
    const { store, settings } = this.context;
    const report = await this.findOrLaunch(seen, placement).catch(async (error) => {
      await store.update(jobs, seen.id, renewLaunchLease);
      throw error;
    });
    if (!report) return undefined;

    const job = await store.transact(async (tx) => {
      const next = await this.takeReport(tx, seen.id, report);
      return next && tx.put(jobs, stopIfOverdue(next, settings.timeScale, tx.nowMs));
    });
    if (job && !job.stop) return deadlineOf(job, settings.timeScale);
    await this.stop(report, job?.stop?.reason ?? NO_LONGER_WANTED);
    return undefined;
  }

  /** Takes in a change to an attempt. */
  async sync({ jobId, taskArn }: AttemptRef): Promise<NextLook> {
    const { store, executor } = this.context;
    const report = await executor.describe(taskArn);
    if (!report) return undefined;
    const job = await store.transact((tx) => this.takeReport(tx, jobId, report));
    // A launch can land after its job has given up on it.
    if (!job) await this.stop(report, NO_LONGER_WANTED);
    return undefined;
  }

  /** Nothing if the job ended here without an attempt. */
  private async findOrLaunch(job: Job, placement: Placement): Promise<AttemptReport | undefined> {
    const { store, executor } = this.context;
    const attempt = { jobId: job.id, taskArn: placement.taskArn };
    const [spec, generation] = await Promise.all([store.get(jobSpecs, rootIdOf(job.id)), readGeneration(store)]);
    const wasLaunched = placement.leaseExpiresAtMs === undefined;
    if (wasLaunched) return (await executor.describe(attempt.taskArn)) ?? lostAttempt(placement);

    const reasonNotTo = job.stop?.reason ?? (job.generation < generation ? JOB_INTERRUPTED : undefined);
    const outcome =
      spec && reasonNotTo === undefined
        ? await executor.launch({ job, placement, spec: specOf(job, spec) }, attemptWatcher(attempt))
        : ((await executor.describe(attempt.taskArn)) ?? { refusal: reasonNotTo });
    if (!("refusal" in outcome)) return outcome;
    await this.failUnlaunched(attempt, outcome.refusal);
    return undefined;
  }

  private async failUnlaunched({ jobId, taskArn }: AttemptRef, reason: string | undefined): Promise<void> {
    await this.context.store.update(jobs, jobId, (job, nowMs) => {
      const isUnlaunched = job.placement?.taskArn === taskArn && job.placement.leaseExpiresAtMs !== undefined;
      return isUnlaunched ? finish(job, "FAILED", reason, nowMs) : job;
    });
  }

  private async stop({ taskArn, isStopping, end }: AttemptReport, reason: string): Promise<void> {
    if (!isStopping && !end) await this.context.executor.stop(taskArn, reason);
  }

  /** Changes a job whose current attempt is still the reported one. Gives nothing if it is not. */
  private async takeReport(tx: Transaction, jobId: string, report: AttemptReport): Promise<Job | undefined> {
    const { nowMs } = tx;
    const [job, ending] = await Promise.all([
      tx.get(jobs, jobId),
      report.end && Promise.all([tx.get(jobSpecs, rootIdOf(jobId)), readGeneration(tx)]),
    ]);
    if (job?.placement?.taskArn !== report.taskArn) return undefined;
    if (!ending) return tx.put(jobs, applyLiveReport(job, report, nowMs));
    const [spec, generation] = ending;
    const { timeScale } = this.context.settings;
    return spec && tx.put(jobs, applyReport(job, report, { spec, generation, nowMs, timeScale }));
  }
}
