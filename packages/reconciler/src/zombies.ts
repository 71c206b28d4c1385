import { lastArnSegment } from "@slipway/aws-protocol";
import {
  applyTask,
  finish,
  JOB_INTERRUPTED,
  type Job,
  jobIndexes,
  jobSpecs,
  jobs,
  rootIdOf,
  type TaskReport,
} from "@slipway/batch-state";
import {
  executionStoppedAtMsOf,
  INTERRUPTED_STOP_CODE,
  readGeneration,
  type Task,
  taskArnOf,
  tasks,
} from "@slipway/ecs-state";
import type { Store, Transaction } from "@slipway/store";
import type { Finding, PassOptions } from "./finding.ts";

export interface ZombieGraces {
  zombieGraceSeconds: number;
  leaseGraceSeconds: number;
}

export interface ZombieSettings extends ZombieGraces {
  timeScale: number;
}

export type Diagnosis = "zombie-job" | "lost-launch" | "unrepairable-job";

const LAUNCH_LOST = "Job launch was lost, and no retry followed";

const ACTIONS: Record<Diagnosis, string> = {
  "zombie-job": "give it its last attempt's outcome",
  "lost-launch": "fail it",
  "unrepairable-job": "none: its attempt has no finish time",
};

/**
 * `task` is the task of the job's current attempt, if it exists and can be read.
 * A job that was queued again has another attempt or none,
 * so it is safe whatever the clocks say. Every time compared here is on the store's clock.
 */
export function diagnose(job: Job, task: Task | undefined, graces: ZombieGraces, nowMs: number): Diagnosis | undefined {
  if (!job.placement || job.placement.awaitsMain || (task && task.lastStatus !== "STOPPED")) return undefined;
  const finishedAtMs = task ? task.settledAtMs : job.placement.leaseExpiresAtMs;
  // There is no outcome to wait for, so TerminateJob is the way out.
  if (finishedAtMs === undefined) return job.stop ? "lost-launch" : "unrepairable-job";
  const hasOutcome = task !== undefined && task.stopCode !== INTERRUPTED_STOP_CODE;
  const graceSeconds = hasOutcome ? graces.zombieGraceSeconds : graces.leaseGraceSeconds;
  if (nowMs < finishedAtMs + graceSeconds * 1000) return undefined;
  return hasOutcome ? "zombie-job" : "lost-launch";
}

/** Finds jobs that look unfinished although their attempt is over, because its follow-up was lost. */
export async function repairZombies(
  store: Store,
  settings: ZombieSettings,
  { dryRun }: PassOptions,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for await (const page of store.pages(jobs, jobIndexes.placed)) {
    const found = new Map((await store.getMany(tasks, page.map(taskIdOf))).map((task) => [task.id, task]));
    for (const suspect of page.filter((job) => diagnose(job, found.get(taskIdOf(job)), settings, store.nowMs()))) {
      // Decided again inside the commit, which fails if the job or its task has moved on.
      const kind = await store.transact((tx) => repair(tx, suspect.id, settings, dryRun));
      if (kind) findings.push({ kind, subject: suspect.id, action: ACTIONS[kind] });
    }
  }
  return findings;
}

const taskIdOf = ({ placement }: Job) => lastArnSegment(placement?.taskArn ?? "");

async function repair(
  tx: Transaction,
  jobId: string,
  settings: ZombieSettings,
  dryRun: boolean,
): Promise<Diagnosis | undefined> {
  const [job] = await tx.getMany(jobs, [jobId]);
  if (!job) return undefined;
  const [[task], [spec], generation] = await Promise.all([
    tx.getMany(tasks, [taskIdOf(job)]),
    tx.getMany(jobSpecs, [rootIdOf(jobId)]),
    readGeneration(tx),
  ]);
  const diagnosis = diagnose(job, task, settings, tx.nowMs);
  if (dryRun || diagnosis === undefined || diagnosis === "unrepairable-job") return diagnosis;
  if (task && spec) {
    const withRetries = diagnosis === "zombie-job" ? spec : { ...spec, retryStrategy: undefined };
    tx.put(
      jobs,
      applyTask(job, reportOf(task), { spec: withRetries, generation, nowMs: tx.nowMs, timeScale: settings.timeScale }),
    );
  } else {
    tx.put(jobs, finish(job, "FAILED", job.stop?.reason ?? (task ? JOB_INTERRUPTED : LAUNCH_LOST), tx.nowMs));
  }
  return diagnosis;
}

/** Read from the store and not through ECS's API, whose absence may be what made the zombie. */
function reportOf(task: Task): TaskReport {
  const { stopCode, stoppedReason, startedAtMs, stoppedAtMs } = task;
  const containers = task.containers.map(({ name, exitCode, reason }) => ({ name, exitCode, reason }));
  return {
    taskArn: taskArnOf(task),
    isStopped: true,
    stopCode,
    stoppedReason,
    startedAtMs,
    executionStoppedAtMs: executionStoppedAtMsOf(task),
    stoppedAtMs,
    containers,
  };
}
