import type { Ecs } from "@slipway/aws-protocol";
import type { Task, TaskContainer } from "./task.ts";

const TASK_INTERRUPTED = "Task interrupted by a Slipway restart";

/** AWS's code for a task whose host was taken away. StopTask cannot give it, so a caller cannot fake one. */
export const INTERRUPTED_STOP_CODE = "TerminationNotice";
/** The same on Fargate Spot. */
export const SPOT_STOP_CODE = "SpotInterruption";

export const hasLostItsHost = ({ stopCode }: Task) => stopCode === INTERRUPTED_STOP_CODE || stopCode === SPOT_STOP_CODE;

/** It has been told to stop, and its containers run on until its load balancers have let go of it. */
export const isDeactivating = ({ lastStatus, targetStatus, stopCode }: Task) =>
  lastStatus === "RUNNING" &&
  targetStatus === "registered" &&
  (stopCode === "ServiceSchedulerInitiated" || stopCode === "UserInitiated");

/** The first cause of a stop is the one that stays. */
export function beginStop(task: Task, nowMs: number, stopCode: Ecs.TaskStopCode, stoppedReason: string): Task {
  if (task.desiredStatus === "STOPPED") return task;
  const stoppingAtMs = Math.max(nowMs, task.startedAtMs ?? task.createdAtMs);
  return { ...task, version: task.version + 1, desiredStatus: "STOPPED", stopCode, stoppedReason, stoppingAtMs };
}

export function requestStop(task: Task, nowMs: number, reason?: string): Task {
  return beginStop(task, nowMs, "UserInitiated", reason || "Task stopped by user");
}

export function interrupt(task: Task, nowMs: number, reason = TASK_INTERRUPTED): Task {
  return beginStop(task, nowMs, INTERRUPTED_STOP_CODE, reason);
}

export function changeContainer(task: Task, name: string, change: Partial<TaskContainer>): Task {
  const containers = task.containers.map((container) =>
    container.name === name ? { ...container, ...change } : container,
  );
  return { ...task, containers };
}

/** The worst among the essential containers that have a health check. Nothing stands for UNKNOWN. */
function healthOf({ containers }: Task): Task["healthStatus"] {
  const all = containers.flatMap(({ essential, healthStatus }) => (essential && healthStatus) || []);
  if (all.includes("UNHEALTHY")) return "UNHEALTHY";
  return all.length > 0 && !all.includes("UNKNOWN") ? "HEALTHY" : undefined;
}

function finishOf({ clockLagMs = 0 }: Task, { finishedAtMs }: TaskContainer): number | undefined {
  return finishedAtMs === undefined ? undefined : finishedAtMs + clockLagMs;
}

/** When the first essential container ended, as on AWS. The rest may have been stopped much later, after a restart. */
export function executionStoppedAtMsOf(task: Task): number | undefined {
  if (task.stoppedAtMs === undefined) return undefined;
  const finishes = task.containers.flatMap((container) => (container.essential && finishOf(task, container)) || []);
  return finishes.length > 0 ? Math.max(task.startedAtMs ?? task.createdAtMs, Math.min(...finishes)) : task.stoppedAtMs;
}

/** Derives the task's status from its containers'. All but its health only moves forward. */
export function deriveStatus(task: Task, nowMs: number): Task {
  if (task.lastStatus === "STOPPED") return task;
  const { containers } = task;
  const healthStatus = healthOf(task);
  let next = healthStatus === task.healthStatus ? task : { ...task, healthStatus };

  const starts = containers.flatMap(({ startedAtMs }) => startedAtMs ?? []);
  const isPastStart = ({ startedAtMs, isExpendable, reason }: TaskContainer) =>
    startedAtMs !== undefined || (isExpendable && reason !== undefined);
  if (task.startedAtMs === undefined && task.stopCode !== "TaskFailedToStart" && containers.every(isPastStart)) {
    const earliestMs = Math.max(task.createdAtMs, task.containersCreatedAtMs ?? 0);
    const lagMs = Math.max(0, earliestMs - Math.min(...starts));
    const startedAtMs = Math.max(earliestMs, Math.max(...starts) + lagMs);
    next = { ...next, lastStatus: "RUNNING", startedAtMs, clockLagMs: lagMs || undefined };
  }
  const exited = containers.find(({ essential, exitCode }) => essential && exitCode !== undefined);
  if (exited) {
    next = beginStop(
      next,
      finishOf(next, exited) ?? nowMs,
      "EssentialContainerExited",
      "Essential container in task exited",
    );
  }
  if (containers.every(({ lastStatus }) => lastStatus === "STOPPED")) {
    const finishes = containers.map((container) => finishOf(next, container) ?? nowMs);
    const stoppedAtMs = Math.max(next.startedAtMs ?? task.createdAtMs, next.stoppingAtMs ?? 0, ...finishes);
    next = { ...next, lastStatus: "STOPPED", stoppedAtMs, settledAtMs: nowMs };
  }
  return next === task ? task : { ...next, version: task.version + 1 };
}
