import { AwsError } from "@slipway/aws-protocol";
import { changeContainer, streamRefOf, type Task } from "@slipway/ecs-state";
import { ensureLogStream } from "@slipway/logs-state";
import type { Transaction } from "@slipway/store";
import type { MadeContainer } from "./container-maker.ts";
import type { ContainerSource } from "./container-source.ts";
import { logStreamOf } from "./container-spec.ts";
import { failToStart } from "./record-state.ts";

/** The id and the log stream are stored before the container starts, so that nothing it does can go unseen. */
export async function recordCreation(
  tx: Transaction,
  task: Task,
  source: ContainerSource,
  made: MadeContainer,
): Promise<Task> {
  const { container, definition } = source;
  const logStream = container.logStream ?? logStreamOf(source, made.runtimeId);
  const stream = streamRefOf(task, { ...container, logStream });
  const pullStoppedAtMs = task.pullStartedAtMs === undefined ? undefined : tx.nowMs;
  const hasBegun = task.containers.some(({ startedAtMs }) => startedAtMs !== undefined);
  const times = { pullStoppedAtMs, containersCreatedAtMs: hasBegun ? task.containersCreatedAtMs : tx.nowMs };
  const created = changeContainer({ ...task, ...times, lastStatus: "PENDING" }, container.name, made);
  try {
    const createGroup = definition.logConfiguration?.options?.["awslogs-create-group"] === "true";
    if (stream) await ensureLogStream(tx, stream, { createGroup });
    return changeContainer(created, container.name, { logStream });
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    const reason = `ResourceInitializationError: failed to validate logger args: create stream has been retried 1 times: failed to create Cloudwatch log stream: ${error.code}: ${error.message}`;
    return failToStart(created, container.name, reason, tx.nowMs);
  }
}
