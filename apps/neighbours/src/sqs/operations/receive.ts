import type { Sqs } from "@slipway/aws-protocol";
import { within } from "@slipway/queues";
import { checkRange, checkToken } from "../errors.ts";
import { isFifo } from "../message.ts";
import { md5Of, md5OfAttributes } from "../message-content.ts";
import { MOST_PER_RECEIVE } from "../message-groups.ts";
import type { Operation } from "../operation.ts";
import { idOfUrl } from "../queue.ts";
import { LONGEST_VISIBILITY_SECONDS, LONGEST_WAIT_SECONDS, toWireAttributes } from "../queue-attributes.ts";
import { handleOf } from "../receipt-handle.ts";
import { putBack, type Received } from "../take-messages.ts";

export const receiveMessage: Operation<"ReceiveMessage"> = async (input, context) => {
  const { store, scope, writer, longPolls, receiver } = context;
  const { MaxNumberOfMessages: most = 1, VisibilityTimeout: visibilitySeconds, WaitTimeSeconds } = input;
  checkRange("MaxNumberOfMessages", most, 1, MOST_PER_RECEIVE);
  checkRange("VisibilityTimeout", visibilitySeconds, 0, LONGEST_VISIBILITY_SECONDS);
  checkRange("WaitTimeSeconds", WaitTimeSeconds, 0, LONGEST_WAIT_SECONDS);
  const queueId = idOfUrl(input.QueueUrl, scope);
  const attemptId = queueId.endsWith(".fifo") ? input.ReceiveRequestAttemptId : undefined;
  checkToken("ReceiveRequestAttemptId", attemptId);
  const hangUp = context.hangUpSignal?.();
  const beganAtMs = store.nowMs();

  /** Gives nothing if it is time for another look. */
  async function look(woken: Promise<void>): Promise<Received[] | undefined> {
    if (hangUp?.aborted || longPolls.isClosed) return [];
    const taking = await receiver({ queueId, most, visibilitySeconds, attemptId });
    const { queue, received, isFrontMoved, frontAtMs = Infinity } = taking;
    if (received.length > 0) return received;
    if (isFrontMoved) return undefined;
    const endAtMs = beganAtMs + (WaitTimeSeconds ?? queue.attributes.ReceiveMessageWaitTimeSeconds) * 1000;
    if (store.nowMs() >= endAtMs) return [];
    await within(Math.max(Math.min(endAtMs, frontAtMs) - store.nowMs(), 1), woken);
    return undefined;
  }

  let received: Received[] | undefined;
  while (!received) received = await longPolls.watching(queueId, hangUp, look);
  if (received.length === 0) return {};
  if (!hangUp?.aborted) return { Messages: received.map((each) => toWireMessage(each, input)) };
  await writer.transact(queueId, (tx) => putBack(tx, received));
  longPolls.wake(queueId);
  return {};
};

function toWireMessage({ message, body }: Received, input: Sqs.ReceiveMessageRequest): Sqs.Message {
  const { AttributeNames = [], MessageSystemAttributeNames = [], MessageAttributeNames = [] } = input;
  const systemNames = [...AttributeNames, ...MessageSystemAttributeNames];
  const system = Object.entries(
    toWireAttributes({
      SenderId: message.senderId,
      SentTimestamp: message.sentAtMs,
      ApproximateReceiveCount: message.receiveCount,
      ApproximateFirstReceiveTimestamp: message.firstReceivedAtMs,
      MessageGroupId: message.groupId,
      MessageDeduplicationId: message.deduplicationId,
      SequenceNumber: isFifo(message) ? message.sequence : undefined,
      AWSTraceHeader: body.traceHeader,
      DeadLetterQueueSourceArn: message.sourceArn,
    }),
  ).filter(([name]) => systemNames.includes("All") || systemNames.includes(name));
  const own = body.attributes.filter(([name]) => MessageAttributeNames.some((asked) => asksFor(asked, name)));
  return {
    MessageId: message.id,
    ReceiptHandle: handleOf(message),
    Body: body.text,
    MD5OfBody: md5Of(body.text),
    Attributes: system.length > 0 ? Object.fromEntries(system) : undefined,
    MessageAttributes: own.length > 0 ? Object.fromEntries(own) : undefined,
    MD5OfMessageAttributes: md5OfAttributes(own),
  };
}

const asksFor = (asked: string, name: string) =>
  ["All", "*", name].includes(asked) || (asked.endsWith(".*") && name.startsWith(asked.slice(0, -2)));
