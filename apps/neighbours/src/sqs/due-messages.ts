import { idsOf, sortableNumber, type Transaction } from "@slipway/store";
import { type Message, messageIndexes, messages } from "./message.ts";
import { dueGroupsIndex, frontOf, groups } from "./message-groups.ts";
import type { Queue } from "./queue.ts";

const TIME_DIGITS = sortableNumber(0).length;

export interface DueMessages {
  /** Up to `most`, each given once. Two calls never share a FIFO group. */
  take(most: number): Promise<Message[]>;
  /** When the queue's front is or was due. Absent if it is empty. */
  frontAtMs?: number;
}

/** The front of a queue, as deep as `wanted` messages. */
export async function dueMessages(tx: Transaction, queue: Queue, wanted: number): Promise<DueMessages> {
  const { FifoQueue } = queue.attributes;
  const index = FifoQueue ? dueGroupsIndex(queue.contents) : messageIndexes.due(queue.contents);
  const hits = await tx.scan(index, { limit: wanted });
  const timeOf = ({ order }: { order: string }) => Number(order.slice(0, TIME_DIGITS));
  const ids = idsOf(hits.filter((hit) => timeOf(hit) <= tx.nowMs));
  const frontAtMs = hits[0] && timeOf(hits[0]);
  // The scan is not guarded, so each record says for itself whether it is due.
  const isDue = ({ contents, visibleAtMs }: Pick<Message, "contents" | "visibleAtMs">) =>
    contents === queue.contents && visibleAtMs <= tx.nowMs;

  if (!FifoQueue) {
    const due = (await tx.getMany(messages, ids)).filter(isDue);
    return { frontAtMs, take: async (most) => due.splice(0, most) };
  }
  const dueGroups = (await tx.getMany(groups, ids)).filter(isDue);
  async function take(most: number): Promise<Message[]> {
    const group = most > 0 && dueGroups.shift();
    if (!group) return [];
    const front = await frontOf(tx, group, most);
    const delayed = front.findIndex((message) => !isDue(message));
    const run = delayed === -1 ? front : front.slice(0, delayed);
    return [...run, ...(await take(most - run.length))];
  }
  return { frontAtMs, take };
}
