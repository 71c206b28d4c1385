import type { Ecs } from "@slipway/aws-protocol";
import type { ContainerState } from "@slipway/drivers";
import { hasLostItsHost, type Task, type TaskContainer } from "@slipway/ecs-state";
import { dependenciesOf, sourcesOf } from "../task-definitions/dependency-rules.ts";

export interface Situation {
  task: Task;
  /** Absent if the task's definition cannot be read. */
  definitions: Ecs.ContainerDefinition[] | undefined;
  /** By container name, for each container that has been created and is not yet recorded as ended. */
  observed: Map<string, ContainerState>;
  /** The restart marker's generation. */
  generation: number;
  shuttingDown: boolean;
  nowMs: number;
  timeScale: number;
}

export type CreatedContainer = TaskContainer & { runtimeId: string };

export type Step =
  | { kind: "create"; container: TaskContainer }
  /** It is tied to a container that is being made anew, so it must be too. */
  | { kind: "discard"; container: CreatedContainer }
  | { kind: "start"; containers: CreatedContainer[] }
  /** Stores what the runtime says of a container. */
  | { kind: "record"; container: CreatedContainer; state: ContainerState }
  /** `exit` is recorded if the container cannot be run again. */
  | { kind: "restart"; container: CreatedContainer; exit: ContainerState }
  | { kind: "failToStart"; container: TaskContainer; reason: string }
  | { kind: "interrupt" }
  /** Tells the task's service that what is recorded has just been seen. */
  | { kind: "passRunningCheck" }
  /** Marks as stopped the containers that never started. */
  | { kind: "abandonUnstarted" }
  /** Sends the stop signal unless it has been sent, and sets the time for SIGKILL. */
  | { kind: "stop"; container: CreatedContainer; killAtMs: number }
  | { kind: "kill"; containers: CreatedContainer[] }
  | { kind: "wait"; untilMs?: number };

const DEFAULT_STOP_TIMEOUT_SECONDS = 30;
const DEFAULT_RESTART_PERIOD_SECONDS = 300;
/** A change of health wakes the task. This is for an event that was missed. */
const LOOK_AT_HEALTH_EVERY_MS = 15_000;
/** The work is lost whatever the container does next, and someone is waiting for Slipway to stop or start. */
const HURRIED_STOP_TIMEOUT_MS = 2_000;

export const isCreated = (container: TaskContainer): container is CreatedContainer => container.runtimeId !== undefined;

/** Decides a task's next step. What has happened is recorded first, so that a real result is never overruled. */
export function nextStep(situation: Situation): Step {
  const { task, observed, generation, shuttingDown } = situation;
  const isStale = task.generation < generation;
  const isWanted = task.desiredStatus === "RUNNING" && !isStale && !shuttingDown;
  // In the order of their ends, since the first essential container to end decides why the task stops.
  const endOf = ({ name }: TaskContainer) => {
    const state = observed.get(name);
    return state?.status === "exited" ? state.finishedAtMs : 0;
  };
  for (const container of task.containers.filter(isCreated).sort((a, b) => endOf(a) - endOf(b))) {
    const state = observed.get(container.name);
    if (!state || isRecorded(container, state)) continue;
    if (isWanted && earnsRestart(situation, container, state)) return { kind: "restart", container, exit: state };
    return { kind: "record", container, state };
  }
  if (task.desiredStatus === "STOPPED") {
    return stoppingStep(situation, isStale || shuttingDown || hasLostItsHost(task));
  }
  const hasStarted = task.containers.some(({ lastStatus }) => lastStatus !== "PENDING");
  if (isStale || (shuttingDown && hasStarted)) return { kind: "interrupt" };
  if (task.runningCheck === "requested") return { kind: "passRunningCheck" };
  return shuttingDown ? { kind: "wait" } : startingStep(situation);
}

function isRecorded({ lastStatus, startedAtMs, healthStatus }: TaskContainer, state: ContainerState): boolean {
  if (lastStatus !== "RUNNING") return state.status === "created";
  if (state.status !== "running" || state.startedAtMs !== startedAtMs) return false;
  return healthStatus === undefined || healthStatus === (state.health ?? "UNKNOWN");
}

function earnsRestart(situation: Situation, { name }: TaskContainer, state: ContainerState): boolean {
  const policy = definitionOf(situation, name)?.restartPolicy;
  if (!policy?.enabled || state.status !== "exited" || policy.ignoredExitCodes?.includes(state.exitCode)) return false;
  const seconds = policy.restartAttemptPeriod ?? DEFAULT_RESTART_PERIOD_SECONDS;
  return state.finishedAtMs - state.startedAtMs >= (seconds * 1000) / situation.timeScale;
}

function startingStep(situation: Situation): Step {
  const { task, definitions } = situation;
  const pending = task.containers.filter(({ lastStatus }) => lastStatus === "PENDING");
  if (!definitions && pending[0]) {
    return { kind: "failToStart", container: pending[0], reason: "InternalError: the task definition cannot be read" };
  }
  // All are created before any starts, so that a missing image fails the task before it has done anything.
  const uncreated = pending.filter(({ runtimeId }) => runtimeId === undefined);
  const hasSources = ({ name }: TaskContainer) =>
    sourcesOf(definitionOf(situation, name) ?? {}).every((source) => !uncreated.some((other) => other.name === source));
  const outdated = pending.filter(isCreated).find((container) => !hasSources(container));
  if (outdated) return { kind: "discard", container: outdated };
  const creatable = uncreated.find(hasSources);
  if (creatable) return { kind: "create", container: creatable };

  const ready: CreatedContainer[] = [];
  const hasHealth = task.containers.some(({ lastStatus, healthStatus }) => lastStatus === "RUNNING" && healthStatus);
  const deadlines = hasHealth ? [situation.nowMs + LOOK_AT_HEALTH_EVERY_MS] : [];
  for (const container of pending.filter(isCreated)) {
    const verdicts = dependenciesOf(definitionOf(situation, container.name) ?? {}).map((each) =>
      verdictOn(each, situation),
    );
    const failure = verdicts.find((verdict) => verdict.failure)?.failure;
    if (failure)
      return { kind: "failToStart", container, reason: `CannotStartContainerError: dependency graph: ${failure}` };
    if (verdicts.every(({ isMet }) => isMet)) ready.push(container);
    deadlines.push(...verdicts.flatMap(({ untilMs }) => untilMs ?? []));
  }
  // All at once: the exit of a quick one would otherwise stop the task before the next had started.
  return ready.length > 0 ? { kind: "start", containers: ready } : waitForFirst(deadlines);
}

function verdictOn(
  { containerName: name, condition }: Ecs.ContainerDependency,
  situation: Situation,
): { isMet?: boolean; failure?: string; untilMs?: number } {
  const target = situation.task.containers.find((container) => container.name === name);
  if (condition === "START") return { isMet: target?.lastStatus !== "PENDING" };
  if (condition === "HEALTHY" && target?.lastStatus === "RUNNING" && target.healthStatus === "HEALTHY") {
    return { isMet: true };
  }
  if (target?.lastStatus === "STOPPED") {
    if (condition === "HEALTHY") return { failure: `container ${name} stopped before it was healthy` };
    const isMet = condition === "COMPLETE" || target.exitCode === 0;
    return isMet ? { isMet } : { failure: `container ${name} did not exit with code 0` };
  }
  // As on AWS, the limit is that of the container depended on, and runs from its start.
  const seconds = definitionOf(situation, name)?.startTimeout;
  if (!seconds || target?.lastStatus !== "RUNNING" || target.runningSinceMs === undefined) return {};
  const untilMs = target.runningSinceMs + seconds * 1000;
  return untilMs > situation.nowMs ? { untilMs } : { failure: `container ${name} ran past its startTimeout` };
}

function stoppingStep(situation: Situation, isHurried: boolean): Step {
  const { task, nowMs } = situation;
  if (task.containers.some(({ lastStatus }) => lastStatus === "PENDING")) return { kind: "abandonUnstarted" };
  const running = task.containers.filter(isCreated).filter(({ lastStatus }) => lastStatus === "RUNNING");
  const needed = running.flatMap(({ name }) => dependenciesOf(definitionOf(situation, name) ?? {}));
  const latestKillMs = isHurried ? nowMs + HURRIED_STOP_TIMEOUT_MS : Infinity;

  for (const container of running) {
    const { name, killAtMs } = container;
    // A container outlives those that depend on it.
    const mustAct =
      killAtMs === undefined ? !needed.some(({ containerName }) => containerName === name) : killAtMs > latestKillMs;
    const seconds = definitionOf(situation, name)?.stopTimeout ?? DEFAULT_STOP_TIMEOUT_SECONDS;
    if (mustAct) return { kind: "stop", container, killAtMs: Math.min(nowMs + seconds * 1000, latestKillMs) };
  }
  const overdue = running.filter(({ killAtMs = Infinity }) => killAtMs <= nowMs);
  return overdue.length > 0
    ? { kind: "kill", containers: overdue }
    : waitForFirst(running.flatMap(({ killAtMs }) => killAtMs ?? []));
}

function definitionOf({ definitions }: Situation, name: string): Ecs.ContainerDefinition | undefined {
  return definitions?.find((definition) => definition.name === name);
}

function waitForFirst(deadlines: number[]): Step {
  return { kind: "wait", untilMs: deadlines.length > 0 ? Math.min(...deadlines) : undefined };
}
