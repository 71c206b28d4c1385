import { AwsError, type Client, type Ecs, scopeOfArn } from "@slipway/aws-protocol";
import { clusterArnOfTask, type TaskReport } from "@slipway/batch-state";

type EcsClient = Client<Ecs.Operations>;

/** Nothing only if ECS answers that it has no such task. */
export async function describeTask(ecs: EcsClient, taskArn: string): Promise<Ecs.Task | undefined> {
  try {
    const { tasks } = await ecs(scopeOfArn(taskArn), "DescribeTasks", {
      cluster: clusterArnOfTask(taskArn),
      tasks: [taskArn],
    });
    return tasks?.[0];
  } catch (error) {
    if (error instanceof AwsError && error.code === "ClusterNotFoundException") return undefined;
    throw error;
  }
}

export async function stopTask(
  ecs: EcsClient,
  { taskArn = "", desiredStatus }: Ecs.Task,
  reason: string,
): Promise<void> {
  if (desiredStatus === "STOPPED") return;
  await ecs(scopeOfArn(taskArn), "StopTask", {
    cluster: clusterArnOfTask(taskArn),
    task: taskArn,
    reason: reason.slice(0, 255),
  });
}

const toMs = (seconds: number | undefined) => (seconds === undefined ? undefined : Math.round(seconds * 1000));

export function reportOf(task: Ecs.Task): TaskReport {
  return {
    taskArn: task.taskArn ?? "",
    isStopped: task.lastStatus === "STOPPED",
    stopCode: task.stopCode,
    stoppedReason: task.stoppedReason,
    startedAtMs: toMs(task.startedAt),
    executionStoppedAtMs: toMs(task.executionStoppedAt),
    stoppedAtMs: toMs(task.stoppedAt),
    network: task.containers?.[0]?.networkInterfaces?.[0],
    containers: (task.containers ?? []).map(({ name = "", exitCode, reason }) => ({ name, exitCode, reason })),
  };
}
