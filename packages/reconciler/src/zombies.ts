import { isDeepStrictEqual } from "node:util";
import { AwsError } from "@slipway/aws-protocol";
import {
  type AttemptReport,
  applyReport,
  finish,
  JOB_INTERRUPTED,
  type Job,
  jobIndexes,
  jobSpecs,
  jobs,
  rootIdOf,
} from "@slipway/batch-state";
import { readGeneration } from "@slipway/engine-state";
import type { Transaction } from "@slipway/store";
import type { Finding, PassOptions } from "./finding.ts";
import type { JobRepair } from "./jobs.ts";

export interface ZombieSettings {
  zombieGraceSeconds: number;
  leaseGraceSeconds: number;
  timeScale: number;
}

export type Diagnosis = "zombie-job" | "lost-launch" | "unrepairable-job";

/** An executor's report, and when a pass first found that attempt ended, on the store's clock. */
type Sighting = AttemptReport & { seenEndedAtMs?: number };

const LAUNCH_LOST = "Job launch was lost, and no retry followed";

const ACTIONS: Record<Diagnosis, string> = {
  "zombie-job": "give it its last attempt's outcome",
  "lost-launch": "fail it",
  "unrepairable-job": "none: its attempt has no finish time",
};

/**
 * `attempt` is the job's current one, if it exists and can be read. A job that was queued again has another attempt or
 * none, so it is safe whatever the clocks say. Every time compared here is on the store's clock.
 */
export function diagnose(
  job: Job,
  attempt: Sighting | undefined,
  graces: ZombieSettings,
  nowMs: number,
): Diagnosis | undefined {
  if (!job.placement || job.placement.awaitsMain || (attempt && !attempt.end)) return undefined;
  const finishedAtMs = attempt ? attempt.seenEndedAtMs : job.placement.leaseExpiresAtMs;
  // There is no outcome to wait for, so TerminateJob is the way out.
  if (finishedAtMs === undefined) return job.stop ? "lost-launch" : "unrepairable-job";
  const hasOutcome = attempt !== undefined && attempt.end?.cause !== "interrupted";
  const graceSeconds = hasOutcome ? graces.zombieGraceSeconds : graces.leaseGraceSeconds;
  if (nowMs < finishedAtMs + graceSeconds * 1000) return undefined;
  return hasOutcome ? "zombie-job" : "lost-launch";
}

/** Finds jobs that look unfinished although their attempt is over, because its follow-up was lost. */
export class Zombies {
  private readonly parts: JobRepair;
  private readonly settings: ZombieSettings;
  /** By task ARN, from the last pass. A report's own times are on another clock. */
  private seenEndedAtMs = new Map<string, number>();

  constructor(parts: JobRepair, settings: ZombieSettings) {
    this.parts = parts;
    this.settings = settings;
  }

  async repairAll({ dryRun }: PassOptions): Promise<Finding[]> {
    const { store } = this.parts;
    const findings: Finding[] = [];
    const seenEndedAtMs = new Map<string, number>();
    for await (const page of store.pages(jobs, jobIndexes.placed)) {
      const sightings = await this.sight(page);
      if (!sightings) return findings;
      for (const job of page) {
        const attempt = sightings.get(job.placement?.taskArn ?? "");
        if (attempt?.seenEndedAtMs !== undefined) seenEndedAtMs.set(attempt.taskArn, attempt.seenEndedAtMs);
        if (!diagnose(job, attempt, this.settings, store.nowMs())) continue;
        const kind = await store.transact((tx) => this.repair(tx, job, attempt, dryRun));
        if (kind) findings.push({ kind, subject: job.id, action: ACTIONS[kind] });
      }
    }
    this.seenEndedAtMs = seenEndedAtMs;
    return findings;
  }

  /** By task ARN. Nothing while the executor is away, since no attempt can be judged then. */
  private async sight(placed: Job[]): Promise<Map<string, Sighting> | undefined> {
    const { store, executor } = this.parts;
    try {
      const reports = await executor.describeMany(placed.flatMap(({ placement }) => placement?.taskArn ?? []));
      const sightings = reports.map((report) => {
        const seenEndedAtMs = report.end && (this.seenEndedAtMs.get(report.taskArn) ?? store.nowMs());
        return [report.taskArn, { ...report, seenEndedAtMs }] as const;
      });
      return new Map(sightings);
    } catch (error) {
      if (error instanceof AwsError && error.status >= 500) return undefined;
      throw error;
    }
  }

  private async repair(
    tx: Transaction,
    suspect: Job,
    attempt: Sighting | undefined,
    dryRun: boolean,
  ): Promise<Diagnosis | undefined> {
    const [[job], [spec], generation] = await Promise.all([
      tx.getMany(jobs, [suspect.id]),
      tx.getMany(jobSpecs, [rootIdOf(suspect.id)]),
      readGeneration(tx),
    ]);
    // What the executor said holds only for the placement that was read before it was asked.
    if (!job || !isDeepStrictEqual(job.placement, suspect.placement)) return undefined;
    const { nowMs } = tx;
    const diagnosis = diagnose(job, attempt, this.settings, nowMs);
    if (dryRun || diagnosis === undefined || diagnosis === "unrepairable-job") return diagnosis;
    if (attempt && spec) {
      const withRetries = diagnosis === "zombie-job" ? spec : { ...spec, retryStrategy: undefined };
      const { timeScale } = this.settings;
      tx.put(jobs, applyReport(job, attempt, { spec: withRetries, generation, nowMs, timeScale }));
    } else {
      tx.put(jobs, finish(job, "FAILED", job.stop?.reason ?? (attempt ? JOB_INTERRUPTED : LAUNCH_LOST), nowMs));
    }
    return diagnosis;
  }
}
