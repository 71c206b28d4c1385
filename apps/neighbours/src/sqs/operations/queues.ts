import { AwsError, type Caller, pageOfIndex, sameScope } from "@slipway/aws-protocol";
import { sqsError } from "@slipway/aws-protocol/sqs";
import { type Reader, sortableNumber, type Transaction } from "@slipway/store";
import { addTags, removeTags, type Tags } from "../../tags.ts";
import { checkRange, invalid, invalidValue, unknownAttribute } from "../errors.ts";
import { memoKeys, recall, remember } from "../memos.ts";
import { messageIndexes, RECEIVED_MARK } from "../message.ts";
import { moveTasks } from "../move-task.ts";
import type { Operation, SqsContext } from "../operation.ts";
import {
  arnOf,
  idOf,
  idOfUrl,
  newContents,
  type Queue,
  queueAt,
  queueIndexes,
  queues,
  RETENTION_QUEUE,
  requireQueue,
  urlOf,
} from "../queue.ts";
import { DEFAULTS, FIFO_DEFAULTS, isAttributeName, toWireAttributes, withAttributes } from "../queue-attributes.ts";

const LONGEST_NAME = 80;
const MOST_LISTED = 1_000;
/** How long AWS takes over a purge or a delete, and refuses another purge or the same name. */
const SETTLING_MS = 60_000;

const withTags = (current: Tags, added: Record<string, string> = {}) =>
  addTags(
    current,
    Object.entries(added).map(([Key, Value]) => ({ Key, Value })),
    invalid,
  );

export const createQueue: Operation<"CreateQueue"> = async (input, context) => {
  const { QueueName: name, Attributes: sent = {} } = input;
  const { store, scope } = context;
  const isFifo = sent.FifoQueue?.toLowerCase() === "true";
  if (name.length > LONGEST_NAME || !(isFifo ? /^[\w-]+\.fifo$/ : /^[\w-]+$/).test(name)) {
    throw invalid(
      isFifo
        ? "The name of a FIFO queue can only include alphanumeric characters, hyphens, or underscores, must end with .fifo suffix and be 1 to 80 in length"
        : "Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length",
    );
  }
  const attributes = withAttributes(isFifo ? { ...DEFAULTS, ...FIFO_DEFAULTS } : DEFAULTS, sent);
  const tags = withTags([], input.tags);
  const named = { scope, name };
  await store.transact(async (tx) => {
    const existing = await tx.get(queues, idOf(named));
    if (existing) return checkSame(existing, attributes, Object.keys(sent));
    if (await recall(tx, idOf(named), memoKeys.deletion)) {
      const message =
        "You must wait 60 seconds after deleting a queue before you can create another with the same name.";
      throw sqsError("QueueDeletedRecently", message);
    }
    const contents = newContents(named, store.newId());
    const queue = { ...named, contents, attributes, tags, createdAtMs: tx.nowMs, modifiedAtMs: tx.nowMs };
    await checkDeadLetterQueue(tx, tx.put(queues, queue));
  });
  return { QueueUrl: urlOf(named, context) };
};

function checkSame(existing: Queue, attributes: Queue["attributes"], names: string[]): void {
  const [has, wants] = [toWireAttributes(existing.attributes), toWireAttributes(attributes)];
  const differing = names.find((name) => has[name] !== wants[name]);
  if (!differing) return;
  const message = `A queue already exists with the same name and a different value for attribute ${differing}`;
  throw new AwsError("QueueAlreadyExists", message);
}

async function checkDeadLetterQueue(tx: Transaction, queue: Queue): Promise<void> {
  const { RedrivePolicy, FifoQueue } = queue.attributes;
  if (!RedrivePolicy) return;
  const refuse = (reason: string) => invalidValue("RedrivePolicy", JSON.stringify(RedrivePolicy), reason);
  const target = await queueAt(tx, RedrivePolicy.deadLetterTargetArn);
  if (!target) throw refuse("Dead letter target does not exist");
  if (!sameScope(target.scope, queue.scope)) throw refuse("Dead-letter target must be in same region and account");
  if (target.attributes.FifoQueue !== FifoQueue)
    throw refuse("Dead-letter queue must be same type of queue as the source");
  const { redrivePermission = "allowAll", sourceQueueArns } = target.attributes.RedriveAllowPolicy ?? {};
  if (redrivePermission !== "allowAll" && !sourceQueueArns?.includes(arnOf(queue))) {
    throw refuse(`Queue ${arnOf(target)} does not allow ${arnOf(queue)} to use it as a dead-letter queue`);
  }
}

export const getQueueUrl: Operation<"GetQueueUrl"> = async ({ QueueName, QueueOwnerAWSAccountId }, context) => {
  const scope = { ...context.scope, account: QueueOwnerAWSAccountId ?? context.scope.account };
  return { QueueUrl: urlOf(await requireQueue(context.store, idOf({ scope, name: QueueName })), context) };
};

interface Listing {
  MaxResults?: number;
  NextToken?: string;
  QueueNamePrefix?: string;
}

async function listUrls(index: string, input: Listing, context: SqsContext & Caller) {
  const { MaxResults, NextToken: token, QueueNamePrefix: prefix } = input;
  checkRange("MaxResults", MaxResults, 1, MOST_LISTED);
  const request = { limit: MaxResults ?? MOST_LISTED, token, prefix, refuse: invalid };
  const { items, nextToken } = await pageOfIndex(context.store, queues, index, request);
  return { urls: items.map((queue) => urlOf(queue, context)), NextToken: MaxResults ? nextToken : undefined };
}

export const listQueues: Operation<"ListQueues"> = async (input, context) => {
  const { urls, NextToken } = await listUrls(queueIndexes.all(context.scope), input, context);
  return { QueueUrls: urls.length > 0 ? urls : undefined, NextToken };
};

export const listDeadLetterSourceQueues: Operation<"ListDeadLetterSourceQueues"> = async (input, context) => {
  const queue = await requireQueue(context.store, idOfUrl(input.QueueUrl, context.scope));
  const { urls, NextToken } = await listUrls(queueIndexes.sourcesOf(arnOf(queue)), input, context);
  return { queueUrls: urls, NextToken };
};

export const getQueueAttributes: Operation<"GetQueueAttributes"> = async (input, { store, scope }) => {
  const { QueueUrl, AttributeNames: names = [] } = input;
  const queue = await requireQueue(store, idOfUrl(QueueUrl, scope));
  const all = toWireAttributes({
    QueueArn: arnOf(queue),
    CreatedTimestamp: Math.floor(queue.createdAtMs / 1000),
    LastModifiedTimestamp: Math.floor(queue.modifiedAtMs / 1000),
    ...(await countMessages(store, queue, store.nowMs())),
    ...queue.attributes,
  });
  const unknown = names.find((name) => name !== "All" && !Object.hasOwn(all, name) && !isAttributeName(name));
  if (unknown !== undefined) throw unknownAttribute(unknown);
  const asked = Object.entries(all).filter(([name]) => names.includes("All") || names.includes(name));
  return { Attributes: asked.length > 0 ? Object.fromEntries(asked) : undefined };
};

async function countMessages(reader: Reader, { contents }: Queue, nowMs: number) {
  const index = messageIndexes.due(contents);
  const total = await reader.size(index);
  const hidden = await reader.scan(index, { from: sortableNumber(nowMs + 1), limit: total });
  const inFlight = hidden.filter(({ order }) => order.endsWith(RECEIVED_MARK)).length;
  return {
    ApproximateNumberOfMessages: total - hidden.length,
    ApproximateNumberOfMessagesNotVisible: inFlight,
    ApproximateNumberOfMessagesDelayed: hidden.length - inFlight,
  };
}

export const setQueueAttributes: Operation<"SetQueueAttributes"> = ({ QueueUrl, Attributes }, { writer, scope }) =>
  writer.transact(idOfUrl(QueueUrl, scope), async (tx, queue) => {
    const attributes = withAttributes(queue.attributes, Attributes);
    const changed = tx.put(queues, { ...queue, attributes, modifiedAtMs: tx.nowMs });
    if (Attributes.RedrivePolicy) await checkDeadLetterQueue(tx, changed);
    return {};
  });

export const purgeQueue: Operation<"PurgeQueue"> = ({ QueueUrl }, { store, settings, writer, scope }) =>
  writer.transact(idOfUrl(QueueUrl, scope), async (tx, queue) => {
    if (tx.nowMs - (queue.purgedAtMs ?? -Infinity) < SETTLING_MS / settings.timeScale) {
      const message = `Only one PurgeQueue operation on ${queue.name} is allowed every 60 seconds.`;
      throw sqsError("PurgeQueueInProgress", message, 403);
    }
    tx.put(queues, { ...queue, contents: newContents(queue, store.newId()), purgedAtMs: tx.nowMs });
    return {};
  });

export const deleteQueue: Operation<"DeleteQueue"> = async ({ QueueUrl }, { settings, writer, longPolls, scope }) => {
  const queueId = idOfUrl(QueueUrl, scope);
  await writer.transact(queueId, async (tx, queue) => {
    const [tasks] = await Promise.all([tx.get(moveTasks, queueId), recall(tx, queueId, memoKeys.deletion)]);
    if (tasks) tx.delete(moveTasks, tasks);
    remember(tx, queue, memoKeys.deletion, [], SETTLING_MS / settings.timeScale);
    tx.delete(queues, queue);
    tx.wake(RETENTION_QUEUE, queue.contents);
  });
  longPolls.wake(queueId);
  return {};
};

export const tagQueue: Operation<"TagQueue"> = ({ QueueUrl, Tags }, { writer, scope }) =>
  writer.transact(idOfUrl(QueueUrl, scope), async (tx, queue) => {
    tx.put(queues, { ...queue, tags: withTags(queue.tags, Tags) });
    return {};
  });

export const untagQueue: Operation<"UntagQueue"> = ({ QueueUrl, TagKeys }, { writer, scope }) =>
  writer.transact(idOfUrl(QueueUrl, scope), async (tx, queue) => {
    tx.put(queues, { ...queue, tags: removeTags(queue.tags, TagKeys) });
    return {};
  });

export const listQueueTags: Operation<"ListQueueTags"> = async ({ QueueUrl }, { store, scope }) => {
  const { tags } = await requireQueue(store, idOfUrl(QueueUrl, scope));
  return { Tags: tags.length > 0 ? Object.fromEntries(tags.map(({ Key, Value }) => [Key, Value])) : undefined };
};
