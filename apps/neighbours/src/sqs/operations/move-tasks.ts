import { sqsError } from "@slipway/aws-protocol/sqs";
import type { Reader } from "@slipway/store";
import { checkRange, invalid, notFound } from "../errors.ts";
import { messageIndexes } from "../message.ts";
import { type MoveTask, moveTasks } from "../move-task.ts";
import type { Operation } from "../operation.ts";
import { arnOf, idOf, type Queue, queueAt, queueIndexes } from "../queue.ts";

const MOST_KEPT = 10;
const FASTEST_PER_SECOND = 500;

async function requireQueueAt(reader: Reader, parameter: string, arn: string): Promise<Queue> {
  const queue = await queueAt(reader, arn);
  if (!queue) throw notFound(`The resource that you specified for the ${parameter} parameter doesn't exist.`);
  return queue;
}

export const startMessageMoveTask: Operation<"StartMessageMoveTask"> = (input, { store }) =>
  store.transact(async (tx) => {
    const { SourceArn, DestinationArn: destinationArn, MaxNumberOfMessagesPerSecond: mostPerSecond } = input;
    checkRange("MaxNumberOfMessagesPerSecond", mostPerSecond, 1, FASTEST_PER_SECOND);
    const source = await requireQueueAt(tx, "SourceArn", SourceArn);
    const sourceId = idOf(source);
    if ((await tx.size(queueIndexes.sourcesOf(arnOf(source)))) === 0) {
      throw invalid("Source queue must be configured as a Dead Letter Queue.");
    }
    if (destinationArn !== undefined) {
      const destination = await requireQueueAt(tx, "DestinationArn", destinationArn);
      if (idOf(destination) === sourceId || destination.attributes.FifoQueue !== source.attributes.FifoQueue) {
        throw invalid("The destination must be another queue of the same type as the source.");
      }
    }
    const before = await tx.get(moveTasks, sourceId);
    if (before?.latest.status === "RUNNING") {
      const message = "There is already a task running. Only one active task is allowed for each source queue.";
      throw sqsError("UnsupportedOperation", message);
    }
    const latest: MoveTask = {
      handle: Buffer.from(`${sourceId} ${store.newId()}`).toString("base64"),
      status: "RUNNING",
      destinationArn,
      mostPerSecond,
      moved: 0,
      toMove: await tx.size(messageIndexes.due(source.contents)),
      startedAtMs: tx.nowMs,
    };
    const earlier = before ? [before.latest, ...before.earlier].slice(0, MOST_KEPT - 1) : [];
    tx.put(moveTasks, { sourceId, latest, earlier });
    return { TaskHandle: latest.handle };
  });

export const cancelMessageMoveTask: Operation<"CancelMessageMoveTask"> = ({ TaskHandle }, { store }) =>
  store.transact(async (tx) => {
    const [sourceId = ""] = Buffer.from(TaskHandle, "base64").toString().split(" ");
    const tasks = await tx.get(moveTasks, sourceId);
    if (tasks?.latest.handle !== TaskHandle || tasks.latest.status !== "RUNNING")
      throw notFound("Task does not exist.");
    tx.put(moveTasks, { ...tasks, latest: { ...tasks.latest, status: "CANCELLED" as const } });
    return { ApproximateNumberOfMessagesMoved: tasks.latest.moved };
  });

export const listMessageMoveTasks: Operation<"ListMessageMoveTasks"> = async (input, { store }) => {
  const { SourceArn, MaxResults = 1 } = input;
  checkRange("MaxResults", MaxResults, 1, MOST_KEPT);
  const tasks = await store.get(moveTasks, idOf(await requireQueueAt(store, "SourceArn", SourceArn)));
  return {
    Results: (tasks ? [tasks.latest, ...tasks.earlier] : []).slice(0, MaxResults).map((task) => ({
      TaskHandle: task.status === "RUNNING" ? task.handle : undefined,
      Status: task.status,
      SourceArn,
      DestinationArn: task.destinationArn,
      MaxNumberOfMessagesPerSecond: task.mostPerSecond,
      ApproximateNumberOfMessagesMoved: task.moved,
      ApproximateNumberOfMessagesToMove: task.toMove,
      FailureReason: task.failureReason,
      StartedTimestamp: task.startedAtMs,
    })),
  };
};
