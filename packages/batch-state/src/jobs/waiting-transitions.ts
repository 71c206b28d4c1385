import { isFinished, type Job, latestTimeOf, type Stop } from "./job.ts";

export const JOB_INTERRUPTED = "Job interrupted by a Slipway restart";
export const DEPENDENCY_FAILED = "Dependent Job failed";

const RESTART_STOP: Stop = { cause: "restart", reason: JOB_INTERRUPTED };

/** The other causes leave a job that has started alone. */
export const endsAttempt = (stop: Stop | undefined) =>
  stop !== undefined && stop.cause !== "cancel" && stop.cause !== "restart";

/** On AWS a user's stop of a PENDING job takes effect only when its dependencies have finished. */
const waitsForDependencies = ({ cause }: Stop) => cause === "cancel" || cause === "terminate";

export function finish(
  job: Job,
  status: "SUCCEEDED" | "FAILED",
  statusReason: string | undefined,
  nowMs: number,
  stoppedAtMs = nowMs,
): Job {
  const times = {
    stoppedAtMs: Math.max(stoppedAtMs, latestTimeOf(job)),
    settledAtMs: nowMs,
    runnableSinceMs: undefined,
  };
  return { ...job, ...times, status, statusReason, placement: undefined, waitingFor: [] };
}

export function makeRunnable(job: Job, nowMs: number): Job {
  const times = { runnableSinceMs: nowMs, scheduledAtMs: undefined };
  return Object.assign({}, job, times, { status: "RUNNABLE" as const, statusReason: undefined, placement: undefined });
}

/** Takes a job out of SUBMITTED. One with nothing to wait for is never seen PENDING. */
export function admit(job: Job, nowMs: number): Job {
  return job.status === "SUBMITTED" ? leavePending({ ...job, status: "PENDING" }, nowMs) : job;
}

export function resolveDependency(job: Job, dependencyId: string, succeeded: boolean, nowMs: number): Job {
  if (!job.waitingFor.includes(dependencyId)) return job;
  const rest = succeeded
    ? { waitingFor: job.waitingFor.filter((id) => id !== dependencyId) }
    : { waitingFor: [], dependencyFailed: true };
  return leavePending({ ...job, ...rest }, nowMs);
}

export function withEndPassedOn(job: Job): Job {
  return { ...job, awaited: undefined, array: job.array && { ...job.array, childrenAwaited: undefined } };
}

/** An array's parent stays PENDING until its children have finished. */
function leavePending(job: Job, nowMs: number): Job {
  if (job.status !== "PENDING" || job.array || job.waitingFor.length > 0) return job;
  const failure = job.stop?.reason ?? (job.dependencyFailed ? DEPENDENCY_FAILED : undefined);
  return failure === undefined ? makeRunnable(job, nowMs) : finish(job, "FAILED", failure, nowMs);
}

export function requestStop(job: Job, stop: Stop, nowMs: number): Job {
  if (isFinished(job)) return job;
  if (job.placement) return endsAttempt(stop) && !job.stop ? { ...job, stop } : job;
  if (job.array) {
    if (job.stop && strengthOf(stop) <= strengthOf(job.stop)) return job;
    return { ...job, stop, status: "PENDING", array: { ...job.array, stopSentTo: 0 } };
  }
  if (job.status === "PENDING" && waitsForDependencies(stop)) return job.stop ? job : { ...job, stop };
  const first = job.stop ?? stop;
  return finish({ ...job, stop: first }, "FAILED", first.reason, nowMs);
}

/** A stronger stop reaches children that a weaker one left running or waiting. */
function strengthOf(stop: Stop): number {
  return (endsAttempt(stop) ? 2 : 0) + (waitsForDependencies(stop) ? 0 : 1);
}

/** Fails a waiting job that was accepted before a start with `--on-restart fail`. */
export function interruptIfStale(job: Job, generation: number, nowMs: number): Job {
  return job.generation < generation ? requestStop(job, RESTART_STOP, nowMs) : job;
}
