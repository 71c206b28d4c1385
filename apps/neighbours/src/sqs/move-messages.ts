import type { NextLook } from "@slipway/queues";
import type { Store, Transaction } from "@slipway/store";
import { dueMessages } from "./due-messages.ts";
import { bodies, isFifo, type Message, removeMessages } from "./message.ts";
import { enqueue, refreshGroups } from "./message-groups.ts";
import { type MoveTask, moveTasks } from "./move-task.ts";
import type { SqsContext } from "./operation.ts";
import { idOf, type Queue, queueAt, requireQueue } from "./queue.ts";

const MESSAGES_PER_LOOK = 25;

/** Takes a redrive's next step. A message leaves one queue and enters the other in one commit. */
export async function moveMessages({ store, longPolls }: SqsContext, sourceId: string): Promise<NextLook> {
  const step = await store.transact(async (tx) => {
    const tasks = await tx.get(moveTasks, sourceId);
    if (tasks?.latest.status !== "RUNNING") return undefined;
    if (dueAtMsOf(tasks.latest) > tx.nowMs) return { task: tasks.latest, filled: [] };
    const { task, filled } = await moveSome(tx, store, await requireQueue(tx, sourceId), tasks.latest);
    tx.put(moveTasks, { ...tasks, latest: task });
    return { task, filled };
  });
  for (const queueId of new Set(step?.filled)) longPolls.wake(queueId);
  return step?.task.status === "RUNNING" ? dueAtMsOf(step.task) : undefined;
}

const dueAtMsOf = ({ startedAtMs, moved, mostPerSecond = Infinity }: MoveTask) =>
  startedAtMs + (moved * 1000) / mostPerSecond;

async function moveSome(tx: Transaction, store: Store, source: Queue, task: MoveTask) {
  const most = Math.min(MESSAGES_PER_LOOK, task.mostPerSecond ?? Infinity, task.toMove - task.moved);
  const due = await (await dueMessages(tx, source, most)).take(most);
  const moved: Message[] = [];
  const filled: string[] = [];
  let failureReason: string | undefined;
  for (const message of due) {
    const arn = task.destinationArn ?? message.sourceArn;
    const destination = await queueAt(tx, arn);
    if (!destination) {
      failureReason = arn ? "AWS.SimpleQueueService.NonExistentQueue" : "CouldNotDetermineMessageSource";
      break;
    }
    await sendAnew(tx, store, message, destination);
    moved.push(message);
    filled.push(idOf(destination));
  }
  await removeMessages(tx, moved);
  await refreshGroups(tx, moved);
  const count = task.moved + moved.length;
  const isOver = due.length === 0 || count === task.toMove;
  const status: MoveTask["status"] = failureReason ? "FAILED" : isOver ? "COMPLETED" : "RUNNING";
  return { task: { ...task, moved: count, status, failureReason }, filled };
}

/** As on AWS, it is a new message there, with a new id, age and count. */
async function sendAnew(tx: Transaction, store: Store, message: Message, { contents }: Queue): Promise<void> {
  const { bytes, senderId, groupId } = message;
  const id = store.newId();
  const body = await tx.get(bodies, message.id);
  if (body) tx.put(bodies, { ...body, id });
  const times = { sequence: store.nextOrder(), sentAtMs: tx.nowMs, visibleAtMs: tx.nowMs };
  const deduplicationId = isFifo(message) ? message.id : undefined;
  await enqueue(tx, { id, contents, bytes, senderId, groupId, deduplicationId, receiveCount: 0, ...times });
}
