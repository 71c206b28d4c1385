import { sqsService } from "@slipway/aws-protocol/sqs";
import { defineCollection, joinKey, sortableNumber, type Transaction } from "@slipway/store";
import { z } from "zod";
import type { Queue } from "./queue.ts";

/** Where a message stands. Its body is a record apart, so that a receive does not write that again. */
const messageSchema = z.object({
  id: z.string(),
  /** See `Queue.contents`. */
  contents: z.string(),
  /** The order of sending. */
  sequence: z.string(),
  bytes: z.number(),
  senderId: z.string(),
  sentAtMs: z.number(),
  visibleAtMs: z.number(),
  receiveCount: z.number(),
  firstReceivedAtMs: z.number().optional(),
  /** Absent until it is received from the queue that it is in now. */
  receivedAtMs: z.number().optional(),
  groupId: z.string().optional(),
  /** Only a FIFO queue's messages have one. */
  deduplicationId: z.string().optional(),
  /** The queue that gave up on it. */
  sourceArn: z.string().optional(),
});
export type Message = z.infer<typeof messageSchema>;

const bodySchema = z.object({
  id: z.string(),
  text: z.string(),
  /** Pairs, since the names are users' text. */
  attributes: z.array(z.tuple([z.string(), sqsService.shape("MessageAttributeValue")])),
  traceHeader: z.string().optional(),
});
export type Body = z.infer<typeof bodySchema>;

export const STORED_BYTES = { counter: "sqs-stored", field: "bytes" };
/** About what Redis spends on a message's records and index entries. */
const OVERHEAD_BYTES = 1_000;
/** Ends the place of a message that has been received, in the index of those that are due. */
export const RECEIVED_MARK = "r";

export const messageIndexes = {
  /** By the time at which each is visible. */
  due: (contents: string) => `sqs-due:${contents}`,
  oldest: (contents: string) => `sqs-oldest:${contents}`,
  inGroup: ({ contents, groupId = "" }: Pick<Message, "contents" | "groupId">) =>
    joinKey("sqs-group", contents, groupId),
};

export const isFifo = ({ deduplicationId }: Message) => deduplicationId !== undefined;
export const isReceived = ({ receivedAtMs }: Message) => receivedAtMs !== undefined;

export const messages = defineCollection<Message>({
  name: "sqs-message",
  schema: messageSchema,
  idOf: ({ id }) => id,
  indexes(message) {
    const { contents, sequence, visibleAtMs, sentAtMs } = message;
    const place = sortableNumber(visibleAtMs) + sequence + (isReceived(message) ? RECEIVED_MARK : "");
    return [
      { index: messageIndexes.due(contents), order: place },
      { index: messageIndexes.oldest(contents), order: sortableNumber(sentAtMs) },
      ...(isFifo(message) ? [{ index: messageIndexes.inGroup(message), order: sequence }] : []),
    ];
  },
  counters: ({ bytes }) => [{ ...STORED_BYTES, amount: bytes + OVERHEAD_BYTES }],
});

export const bodies = defineCollection<Body>({ name: "sqs-body", schema: bodySchema, idOf: ({ id }) => id });

export const expiryOf = ({ sentAtMs }: Pick<Message, "sentAtMs">, { attributes }: Queue) =>
  sentAtMs + attributes.MessageRetentionPeriod * 1000;

export function receive(message: Message, nowMs: number, visibilitySeconds: number): Message {
  return {
    ...message,
    receiveCount: message.receiveCount + 1,
    firstReceivedAtMs: message.firstReceivedAtMs ?? nowMs,
    receivedAtMs: nowMs,
    visibleAtMs: nowMs + visibilitySeconds * 1000,
  };
}

/** In a standard queue it keeps its age, and in a FIFO queue it begins anew. */
export function deadLetter(message: Message, sourceArn: string, { contents }: Queue, nowMs: number): Message {
  const moved = { ...message, contents, sourceArn, visibleAtMs: nowMs, receivedAtMs: undefined };
  return isFifo(message) ? { ...moved, sentAtMs: nowMs, deduplicationId: message.id } : moved;
}

/** Deletes messages that were read here. */
export async function removeMessages(tx: Transaction, removed: Message[]): Promise<void> {
  for (const message of removed) tx.delete(messages, message);
  const ids = removed.map(({ id }) => id);
  for (const body of await tx.getMany(bodies, ids)) tx.delete(bodies, body);
}
