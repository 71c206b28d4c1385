// A FIFO queue hands out whole groups. Every change of a group's messages rewrites the group's record, which is what
// guards a transaction's scan of them.

import { defineCollection, idsOf, joinKey, sortableNumber, type Transaction } from "@slipway/store";
import { z } from "zod";
import { isFifo, isReceived, type Message, messageIndexes, messages } from "./message.ts";

/** So a group has no more than these in flight, and they are its first. */
export const MOST_PER_RECEIVE = 10;

const groupSchema = z.object({
  contents: z.string(),
  groupId: z.string(),
  /** When its first message is visible and none is in flight. */
  visibleAtMs: z.number(),
  lastSequence: z.string(),
});
type Group = z.infer<typeof groupSchema>;

const idOf = ({ contents, groupId = "" }: Pick<Message, "contents" | "groupId">) => joinKey(contents, groupId);
export const dueGroupsIndex = (contents: string) => `sqs-due-groups:${contents}`;

export const groups = defineCollection<Group>({
  name: "sqs-group",
  schema: groupSchema,
  idOf,
  indexes: ({ contents, visibleAtMs }) => [{ index: dueGroupsIndex(contents), order: sortableNumber(visibleAtMs) }],
});

/** Puts a message into its queue. In a FIFO queue that is at the end of its group, whatever any clock says. */
export async function enqueue(tx: Transaction, message: Message): Promise<Message> {
  if (!isFifo(message)) return tx.put(messages, message);
  const { contents, groupId = "", visibleAtMs } = message;
  const group = await tx.get(groups, idOf(message));
  const sequence = sortableNumber(Math.max(Number(message.sequence), Number(group?.lastSequence ?? 0) + 1));
  tx.put(groups, { contents, groupId, visibleAtMs, ...group, lastSequence: sequence });
  return tx.put(messages, { ...message, sequence });
}

/** A scan still shows what this transaction has taken out of the group, so `limit` must allow for that. */
export async function frontOf(tx: Transaction, group: Group, limit: number): Promise<Message[]> {
  const hits = await tx.scan(messageIndexes.inGroup(group), { limit });
  return (await tx.getMany(messages, idsOf(hits))).filter(({ contents }) => contents === group.contents);
}

/** The last step of a transaction that has changed or removed these messages. */
export async function refreshGroups(tx: Transaction, changed: Message[]): Promise<void> {
  const touched = await tx.getMany(groups, [...new Set(changed.filter(isFifo).map(idOf))]);
  const refresh = async (group: Group) => {
    const count = changed.filter(({ groupId }) => groupId === group.groupId).length;
    const [first, ...others] = await frontOf(tx, group, count + MOST_PER_RECEIVE);
    if (!first) return tx.delete(groups, group);
    const times = [first, ...others.filter(isReceived)].map(({ visibleAtMs }) => visibleAtMs);
    tx.put(groups, { ...group, visibleAtMs: Math.max(...times) });
  };
  await Promise.all(touched.map(refresh));
}
