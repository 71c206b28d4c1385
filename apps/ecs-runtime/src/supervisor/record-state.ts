import type { ContainerState } from "@slipway/drivers";
import {
  beginStop,
  changeContainer,
  hasLostItsHost,
  interrupt,
  type Task,
  type TaskContainer,
} from "@slipway/ecs-state";

const OUT_OF_MEMORY = "OutOfMemoryError: Container killed due to memory usage";

const cannotStart = (cause: string) =>
  `CannotStartContainerError: ResourceInitializationError: failed to create new container runtime task: ${cause}`;

/** The reason goes on the task as well as the container, as on Fargate, so that either place tells why. */
export function failToStart(task: Task, name: string, reason: string, nowMs: number): Task {
  return changeContainer(beginStop(task, nowMs, "TaskFailedToStart", reason), name, { lastStatus: "STOPPED", reason });
}

/** For an image or a command that is at fault. As on AWS, the task goes on if it can do without the container. */
export function failContainer(task: Task, name: string, reason: string, nowMs: number): Task {
  const isExpendable = task.containers.some((each) => each.name === name && each.isExpendable);
  return isExpendable
    ? changeContainer(task, name, { lastStatus: "STOPPED", reason })
    : failToStart(task, name, reason, nowMs);
}

/** Runtimes give no code for a port that is taken, so any refusal of a container that asked for one earns a retry. */
export function recordRefusedStart(task: Task, name: string, cause: string, nowMs: number): Task {
  const container = task.containers.find((each) => each.name === name);
  if (container?.hostPorts !== "tentative") return failContainer(task, name, cannotStart(cause), nowMs);
  return discard(changeContainer(task, name, { hostPorts: "any" }), container);
}

/** Has a container that never ran made anew. */
export function discard(task: Task, { name, runtimeId }: TaskContainer): Task {
  return changeContainer(task, name, { runtimeId: undefined, discardedId: runtimeId });
}

export function abandonUnstarted(task: Task): Task {
  const unstarted = task.containers.filter(({ lastStatus }) => lastStatus === "PENDING");
  return unstarted.reduce((next, { name }) => changeContainer(next, name, { lastStatus: "STOPPED" }), task);
}

/** Takes in what the runtime says of one container. */
export function recordState(task: Task, name: string, state: ContainerState, nowMs: number): Task {
  const container = task.containers.find((each) => each.name === name);
  switch (state.status) {
    case "running":
      return changeContainer({ ...task, privateIpv4Address: task.privateIpv4Address ?? state.address }, name, {
        lastStatus: "RUNNING",
        startedAtMs: state.startedAtMs,
        runningSinceMs: container?.runningSinceMs ?? nowMs,
        ports: state.ports,
        healthStatus: container?.healthStatus && (state.health ?? "UNKNOWN"),
      });
    case "exited": {
      // A container that exits 0 on a signal has not succeeded. AWS too gives no code when the host goes away.
      // In a task that is already stopping, the signal is Slipway's own or changes nothing.
      const wasCutShort = state.mayBeCutShort && task.desiredStatus === "RUNNING";
      const next = wasCutShort && container?.essential ? interrupt(task, nowMs) : task;
      return changeContainer(next, name, {
        lastStatus: "STOPPED",
        startedAtMs: state.startedAtMs,
        finishedAtMs: state.finishedAtMs,
        exitCode: wasCutShort || hasLostItsHost(next) ? undefined : state.exitCode,
        reason: state.outOfMemory ? OUT_OF_MEMORY : undefined,
      });
    }
    case "failed":
      return recordRefusedStart(task, name, state.reason, nowMs);
    case "unjoinable":
      return container ? discard(task, container) : task;
    case "lost":
      return changeContainer(interrupt(task, nowMs), name, { lastStatus: "STOPPED", startedAtMs: state.startedAtMs });
    // Seen after `running`, `created` means that the runtime has forgotten the run. It must not be started again.
    case "created":
    case "gone":
      return changeContainer(interrupt(task, nowMs), name, { lastStatus: "STOPPED" });
  }
}
