import type { Caller } from "@slipway/aws-protocol";
import { sqsError } from "@slipway/aws-protocol/sqs";
import type { Transaction } from "@slipway/store";
import { batchResult, checkEntries, forEachEntry, soleResult } from "../batch.ts";
import { checkRange, invalidValue, missing } from "../errors.ts";
import { isFifo, type Message, messages, removeMessages } from "../message.ts";
import { refreshGroups } from "../message-groups.ts";
import type { Operation, SqsContext } from "../operation.ts";
import { idOfUrl } from "../queue.ts";
import { LONGEST_VISIBILITY_SECONDS } from "../queue-attributes.ts";
import { readHandle } from "../receipt-handle.ts";

interface Entry {
  ReceiptHandle: string;
  VisibilityTimeout?: number;
}

/** `message` is absent if it has left the queue. `isLatest` says that nobody has received it since this receipt. */
type Action = (tx: Transaction, entry: Entry, message: Message | undefined, isLatest: boolean) => Promise<void>;

/** As on AWS, any of a standard message's receipts deletes it, and a second delete is no error. */
const remove: Action = async (tx, _entry, message) => removeMessages(tx, message ? [message] : []);

const changeVisibility: Action = async (tx, { ReceiptHandle, VisibilityTimeout: seconds }, message, isLatest) => {
  if (seconds === undefined) throw missing("VisibilityTimeout");
  checkRange("VisibilityTimeout", seconds, 0, LONGEST_VISIBILITY_SECONDS);
  if (!message) {
    const reason = "Message does not exist or is not available for visibility timeout change";
    throw invalidValue("ReceiptHandle", ReceiptHandle, reason);
  }
  if (!isLatest) throw sqsError("MessageNotInflight", "The message referred to isn't in flight.");
  const heldSeconds = Math.floor((tx.nowMs - (message.receivedAtMs ?? tx.nowMs)) / 1000);
  if (heldSeconds + seconds > LONGEST_VISIBILITY_SECONDS) {
    const reason = `Total VisibilityTimeout for the message is beyond the limit [${LONGEST_VISIBILITY_SECONDS} seconds]`;
    throw invalidValue("VisibilityTimeout", seconds, reason);
  }
  tx.put(messages, { ...message, visibleAtMs: tx.nowMs + seconds * 1000 });
};

async function actOnAll(url: string, entries: Entry[], act: Action, { scope, writer, longPolls }: SqsContext & Caller) {
  const queueId = idOfUrl(url, scope);
  const { outcomes, touched } = await writer.transact(queueId, async (tx, queue) => {
    const touched: Message[] = [];
    const outcomes = await forEachEntry(entries, async (entry) => {
      const { id, receiveCount } = readHandle(entry.ReceiptHandle, queueId);
      const stored = await tx.get(messages, id);
      const message = stored?.contents === queue.contents ? stored : undefined;
      const isLatest = message?.receiveCount === receiveCount;
      if (message && isFifo(message) && !(isLatest && isHeld(message, tx.nowMs))) {
        throw invalidValue("ReceiptHandle", entry.ReceiptHandle, "The receipt handle has expired");
      }
      await act(tx, entry, message, isLatest);
      if (message) touched.push(message);
      return {};
    });
    await refreshGroups(tx, touched);
    return { outcomes, touched };
  });
  if (act === changeVisibility || touched.some(isFifo)) longPolls.wake(queueId);
  return outcomes;
}

/** With a timeout of zero there would be no moment at which to delete it. */
const isHeld = ({ visibleAtMs, receivedAtMs }: Message, nowMs: number) =>
  visibleAtMs > nowMs || visibleAtMs === receivedAtMs;

export const deleteMessage: Operation<"DeleteMessage"> = async (input, context) =>
  soleResult(await actOnAll(input.QueueUrl, [input], remove, context));

export const changeMessageVisibility: Operation<"ChangeMessageVisibility"> = async (input, context) =>
  soleResult(await actOnAll(input.QueueUrl, [input], changeVisibility, context));

export const deleteMessageBatch: Operation<"DeleteMessageBatch"> = async ({ QueueUrl, Entries }, context) => {
  checkEntries(Entries);
  return batchResult(Entries, await actOnAll(QueueUrl, Entries, remove, context));
};

export const changeMessageVisibilityBatch: Operation<"ChangeMessageVisibilityBatch"> = async (input, context) => {
  checkEntries(input.Entries);
  return batchResult(input.Entries, await actOnAll(input.QueueUrl, input.Entries, changeVisibility, context));
};
