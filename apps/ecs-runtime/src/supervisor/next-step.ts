import type { Observation, ObservedState } from "@slipway/drivers";
import { hasLostItsHost, isDeactivating, type Task, type TaskContainer } from "@slipway/ecs-state";

export interface Situation {
  task: Task;
  observed: Observation;
  /** The restart marker's generation. */
  generation: number;
  shuttingDown: boolean;
  nowMs: number;
}

export type CreatedContainer = TaskContainer & { runtimeId: string };

export type Step =
  /** Stores what the runtime says of a container. */
  | { kind: "record"; container: CreatedContainer; state: ObservedState }
  | { kind: "recordWaitingReason"; reason: string | undefined }
  /** Without a reason, Slipway's own restart is to blame. */
  | { kind: "interrupt"; reason?: string }
  /** Tells the task's service that what is recorded has just been seen. */
  | { kind: "passRunningCheck" }
  | { kind: "ensure" }
  | { kind: "stop"; withinMs?: number }
  | { kind: "wait"; untilMs?: number };

const LOOK_AT_UNREACHABLE_EVERY_MS = 2_000;
/** The work is lost whatever the container does next, and someone is waiting for Slipway to stop or start. */
const HURRIED_STOP_TIMEOUT_MS = 2_000;

export const isCreated = (container: TaskContainer): container is CreatedContainer => container.runtimeId !== undefined;

/** Decides a task's next step. What has happened is recorded first, so that a real result is never overruled. */
export function nextStep({ task, observed, generation, shuttingDown, nowMs }: Situation): Step {
  const { status, reason } = observed;
  const waitingReason = status === "waiting" || status === "unreachable" ? reason : undefined;
  if (waitingReason !== task.waitingReason) return { kind: "recordWaitingReason", reason: waitingReason };
  if (status === "unreachable") return { kind: "wait", untilMs: nowMs + LOOK_AT_UNREACHABLE_EVERY_MS };
  // Before the exits, since one that the loss caused is no result.
  if (status === "lost" && task.desiredStatus === "RUNNING") return { kind: "interrupt", reason };

  const isStale = task.generation < generation;
  const isWanted = task.desiredStatus === "RUNNING" && !isStale && !shuttingDown;
  const news = firstUnrecorded(task, observed);
  if (news) return isWanted && news.state.awaitsRestart ? { kind: "ensure" } : { kind: "record", ...news };

  if (task.desiredStatus === "STOPPED") {
    const isHurried = isStale || shuttingDown || hasLostItsHost(task);
    if (isDeactivating(task) && !isHurried) return { kind: "wait" };
    return { kind: "stop", withinMs: isHurried ? HURRIED_STOP_TIMEOUT_MS : undefined };
  }
  const hasStarted = task.containers.some(({ lastStatus }) => lastStatus !== "PENDING");
  if (isStale || (shuttingDown && hasStarted)) return { kind: "interrupt" };
  if (task.runningCheck === "requested") return { kind: "passRunningCheck" };
  return shuttingDown ? { kind: "wait" } : { kind: "ensure" };
}

/** In the order of their ends, since the first essential container to end decides why the task stops. */
function firstUnrecorded({ containers }: Task, observed: Observation) {
  const unreported: ObservedState | undefined = observed.status === "lost" ? { status: "gone" } : undefined;
  const news = containers.filter(isCreated).flatMap((container) => {
    const hasEnded = container.lastStatus === "DRAINING" || container.lastStatus === "STOPPED";
    const state = observed.containers.get(container.name) ?? unreported;
    return !state || hasEnded || isRecorded(container, state) ? [] : [{ container, state }];
  });
  const endOf = (state: ObservedState) => (state.status === "exited" ? state.finishedAtMs : 0);
  return news.sort((a, b) => endOf(a.state) - endOf(b.state))[0];
}

function isRecorded({ lastStatus, startedAtMs, healthStatus }: TaskContainer, state: ObservedState): boolean {
  if (lastStatus !== "RUNNING") return state.status === "created";
  if (state.status !== "running" || state.startedAtMs !== startedAtMs) return false;
  return healthStatus === undefined || healthStatus === (state.health ?? "UNKNOWN");
}
