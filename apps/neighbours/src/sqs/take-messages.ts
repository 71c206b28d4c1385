import { Grouper } from "@slipway/queues";
import type { Transaction } from "@slipway/store";
import { dueMessages } from "./due-messages.ts";
import type { LongPolls } from "./long-polls.ts";
import { memoKeys, recall, remember } from "./memos.ts";
import {
  type Body,
  bodies,
  deadLetter,
  expiryOf,
  isReceived,
  type Message,
  messages,
  receive,
  removeMessages,
} from "./message.ts";
import { enqueue, refreshGroups } from "./message-groups.ts";
import { arnOf, idOf, type Queue, queueAt, RETENTION_QUEUE } from "./queue.ts";
import type { QueueWriter } from "./queue-writer.ts";

const MOST_RECEIVES_IN_A_COMMIT = 16;

export interface ReceiveRequest {
  queueId: string;
  most: number;
  visibilitySeconds: number | undefined;
  attemptId: string | undefined;
}

export interface Received {
  before: Message;
  message: Message;
  body: Body;
}

export interface Taking {
  queue: Queue;
  received: Received[];
  /** More may be due already, behind what this commit has dealt with. */
  isFrontMoved: boolean;
  /** Otherwise, when the next message is due, if there is one. */
  frontAtMs?: number;
}

export type Receiver = (request: ReceiveRequest) => Promise<Taking>;

/** Receives that come together share a commit, since they would all reach for the same messages. */
export function createReceiver(writer: QueueWriter, longPolls: LongPolls): Receiver {
  const grouper = new Grouper<ReceiveRequest, Taking>(MOST_RECEIVES_IN_A_COMMIT, async (requests) => {
    const { takings, filled } = await writer.transact(requests[0].queueId, (tx, queue) => serve(tx, queue, requests));
    if (filled) longPolls.wake(idOf(filled));
    return takings.map((value) => ({ status: "fulfilled", value }));
  });
  return (request) => grouper.add(request.queueId, request);
}

/** `filled` is the dead-letter queue, if it has gained messages. */
async function serve(tx: Transaction, queue: Queue, requests: ReceiveRequest[]) {
  const wanted = requests.reduce((sum, { most }) => sum + most, 0);
  const { take, frontAtMs } = await dueMessages(tx, queue, wanted);
  const touched: Message[] = [];
  const shares: Omit<Received, "body">[][] = [];
  let filled: Queue | undefined;
  for (const request of requests) {
    const repeated = await repeatAttempt(tx, queue, request);
    const due = repeated ? [] : await take(request.most);
    const { live, deadLetterQueue } = await weedOut(tx, queue, due);
    const seconds = request.visibilitySeconds ?? queue.attributes.VisibilityTimeout;
    const share =
      repeated?.map((before) => ({ before, message: { ...before, visibleAtMs: tx.nowMs + seconds * 1000 } })) ??
      live.map((before) => ({ before, message: receive(before, tx.nowMs, seconds) }));
    const left = share.map(({ message }) => tx.put(messages, message));
    if (request.attemptId && left.length > 0) remember(tx, queue, memoKeys.receive(queue, request.attemptId), left);
    touched.push(...(repeated ?? due));
    shares.push(share);
    filled ??= deadLetterQueue;
  }
  const [received] = await Promise.all([
    Promise.all(shares.map((share) => withBodies(tx, share))),
    refreshGroups(tx, touched),
  ]);
  const isFrontMoved = touched.length > 0;
  return { filled, takings: received.map((each): Taking => ({ queue, received: each, isFrontMoved, frontAtMs })) };
}

/** What a FIFO queue gave the same attempt before, if that is still in flight and nobody has changed it. */
async function repeatAttempt(tx: Transaction, queue: Queue, { attemptId }: ReceiveRequest) {
  const memo = attemptId && (await recall(tx, idOf(queue), memoKeys.receive(queue, attemptId)));
  if (!memo) return undefined;
  const ids = memo.messages.map(({ id }) => id);
  const found = await tx.getMany(messages, ids);
  const isUnchanged = memo.messages.every(({ visibleAtMs }, i) => found[i]?.visibleAtMs === visibleAtMs);
  return isUnchanged && found.every(({ visibleAtMs }) => visibleAtMs > tx.nowMs) ? found : undefined;
}

/** Drops what is past its retention, and moves what has been received too often. */
async function weedOut(tx: Transaction, queue: Queue, due: Message[]) {
  const isExpired = (message: Message) => expiryOf(message, queue) <= tx.nowMs;
  await removeMessages(tx, due.filter(isExpired));
  const kept = due.filter((message) => !isExpired(message));

  const { deadLetterTargetArn, maxReceiveCount = Infinity } = queue.attributes.RedrivePolicy ?? {};
  // Each queue gives a message one try at least, so that two cannot pass it back and forth for ever.
  const spent = kept.filter((message) => isReceived(message) && message.receiveCount >= maxReceiveCount);
  const target = spent.length > 0 ? await queueAt(tx, deadLetterTargetArn) : undefined;
  if (!target || target.contents === queue.contents) return { live: kept };
  for (const message of spent) await enqueue(tx, deadLetter(message, arnOf(queue), target, tx.nowMs));
  // They may be older than all that it holds.
  tx.wake(RETENTION_QUEUE, target.contents);
  return { live: kept.filter((message) => !spent.includes(message)), deadLetterQueue: target };
}

async function withBodies(tx: Transaction, share: Omit<Received, "body">[]): Promise<Received[]> {
  const ids = share.map(({ message }) => message.id);
  const found = new Map((await tx.getMany(bodies, ids)).map((body) => [body.id, body]));
  return share.flatMap((each) => {
    const body = found.get(each.message.id);
    return body ? [{ ...each, body }] : [];
  });
}

/** Undoes a receive whose answer nobody will get. */
export async function putBack(tx: Transaction, received: Received[]): Promise<void> {
  const restored: Message[] = [];
  for (const { before, message } of received) {
    const stored = await tx.get(messages, message.id);
    const isUnchanged = stored?.contents === message.contents && stored.receiveCount === message.receiveCount;
    if (isUnchanged) restored.push(tx.put(messages, before));
  }
  await refreshGroups(tx, restored);
}
