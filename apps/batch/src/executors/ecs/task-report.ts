import { CONTAINER_LIMIT_ATTRIBUTE, type Ecs, WAITING_REASON_ATTRIBUTE } from "@slipway/aws-protocol";
import { type AttemptEnd, type AttemptReport, JOB_INTERRUPTED } from "@slipway/batch-state";

const toMs = (seconds: number | undefined) => (seconds === undefined ? undefined : Math.round(seconds * 1000));

export function reportOf(task: Ecs.Task): AttemptReport {
  const times = { executionStoppedAtMs: toMs(task.executionStoppedAt), stoppedAtMs: toMs(task.stoppedAt) };
  return {
    taskArn: task.taskArn ?? "",
    waitsFor: waitOf(task),
    startedAtMs: toMs(task.startedAt),
    isStopping: task.desiredStatus === "STOPPED",
    end: task.lastStatus === "STOPPED" ? { ...causeOf(task), ...times } : undefined,
    network: task.containers?.[0]?.networkInterfaces?.[0],
    containers: (task.containers ?? []).map(({ name = "", exitCode, reason }) => ({ name, exitCode, reason })),
  };
}

function waitOf({ attributes, containers, desiredStatus, pullStartedAt }: Ecs.Task): AttemptReport["waitsFor"] {
  const reason = attributes?.find(({ name }) => name === WAITING_REASON_ATTRIBUTE)?.value;
  if (reason) return { kind: "runtime", reason };
  const limit = attributes?.find(({ name }) => name === CONTAINER_LIMIT_ATTRIBUTE)?.value;
  if (limit) return { kind: "container-limit", limit: Number(limit) };
  const image = containers?.find(({ runtimeId }) => runtimeId === undefined)?.image;
  return image && pullStartedAt && desiredStatus === "RUNNING" ? { kind: "image", image } : undefined;
}

function causeOf({ stopCode, stoppedReason = "Task stopped" }: Ecs.Task): AttemptEnd {
  switch (stopCode) {
    case "EssentialContainerExited":
      return { cause: "exited", reason: stoppedReason };
    case "TerminationNotice":
      // A Spot interruption has the same code as a restart, and words of its own.
      return { cause: "interrupted", reason: stoppedReason.startsWith("Host EC2") ? stoppedReason : JOB_INTERRUPTED };
    case "TaskFailedToStart":
      return { cause: "other", reason: "Task failed to start" };
    default:
      return { cause: "other", reason: stoppedReason };
  }
}
