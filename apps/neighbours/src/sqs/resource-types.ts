import { serviceUnavailable } from "@slipway/aws-protocol";
import { sqsService } from "@slipway/aws-protocol/sqs";
import {
  anyOf,
  dropped,
  type Fields,
  hasCode,
  isFields,
  isTrue,
  resourceFault,
  type Subject as SubjectWith,
  takePlain,
  toPlain,
  typesCalling,
  unless,
} from "@slipway/resource-types";
import { DEFAULTS, FIFO_DEFAULTS, toWireAttributes } from "./queue-attributes.ts";

const SERVICES = { sqs: sqsService };
const defineType = typesCalling(SERVICES);
type Subject<Spec = unknown> = SubjectWith<Spec, typeof SERVICES>;

const ifThere = <T>(call: Promise<T>) => unless(["QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"], call);

/** What a property that leaves the template goes back to. */
const UNSET = toWireAttributes({ ...DEFAULTS, ...FIFO_DEFAULTS, KmsDataKeyReusePeriodSeconds: 300 });

const PLAIN_PROPERTIES = {
  QueueName: "text",
  ContentBasedDeduplication: "boolean",
  DeduplicationScope: "text",
  DelaySeconds: "integer",
  FifoQueue: "boolean",
  FifoThroughputLimit: "text",
  KmsDataKeyReusePeriodSeconds: "integer",
  KmsMasterKeyId: "text",
  MaximumMessageSize: "integer",
  MessageRetentionPeriod: "integer",
  ReceiveMessageWaitTimeSeconds: "integer",
  SqsManagedSseEnabled: "boolean",
  VisibilityTimeout: "integer",
} as const;

const queue = defineType(
  ({ RedrivePolicy, RedriveAllowPolicy, ...properties }) => {
    const { QueueName, FifoQueue, ...plain } = toPlain(PLAIN_PROPERTIES, properties);
    return {
      isFifo: FifoQueue === true,
      attributes: toWireAttributes({ ...plain, RedrivePolicy, RedriveAllowPolicy }),
    };
  },
  {
    name: {
      property: "QueueName",
      mostLength: 75,
      fit: (name, { FifoQueue }) => (isTrue(FifoQueue) ? `${name}.fifo` : name),
    },
    attributes: ["Arn", "QueueName", "QueueUrl"],
    tagging: {
      form: "list",
      add: ({ sqs, id }, Tags) => sqs("TagQueue", { QueueUrl: id, Tags }),
      remove: ({ sqs, id }, TagKeys) => sqs("UntagQueue", { QueueUrl: id, TagKeys }),
    },
    isReplacedBy: (property, before, after) =>
      property === "FifoQueue" && isTrue(before.FifoQueue) !== isTrue(after.FifoQueue),
    async find({ sqs, name, id }) {
      const QueueUrl = (await ifThere(sqs("GetQueueUrl", { QueueName: name })))?.QueueUrl;
      if (!QueueUrl) return undefined;
      const { Attributes } = await sqs("GetQueueAttributes", { QueueUrl, AttributeNames: ["QueueArn"] });
      const { Tags } = await sqs("ListQueueTags", { QueueUrl });
      // Its id stays the same if Slipway has another port by now.
      const url = id || QueueUrl;
      return { id: url, attributes: { Arn: Attributes?.QueueArn, QueueName: name, QueueUrl: url }, tags: Tags };
    },
    create({ sqs, name, spec, tags }) {
      const Attributes = spec.isFifo ? { ...spec.attributes, FifoQueue: "true" } : spec.attributes;
      return sqs("CreateQueue", { QueueName: name, Attributes, tags }).catch((error) => {
        // As on AWS, the stack waits for the name to be free.
        throw hasCode(error, "QueueDeletedRecently") ? serviceUnavailable(error.message) : error;
      });
    },
    async update({ sqs, id, spec: { attributes } }, before) {
      const unset = dropped(Object.keys(before.attributes), Object.keys(attributes))
        .filter((name) => !(name === "SqsManagedSseEnabled" && attributes.KmsMasterKeyId))
        .map((name) => [name, UNSET[name] ?? ""]);
      const Attributes = { ...Object.fromEntries(unset), ...attributes };
      if (Object.keys(Attributes).length > 0) await sqs("SetQueueAttributes", { QueueUrl: id, Attributes });
    },
    delete: ({ sqs, id }) => sqs("DeleteQueue", { QueueUrl: id }),
  },
);

interface QueuePolicy {
  urls: string[];
  Policy: string;
}

function readPolicy({ PolicyDocument, ...others }: Fields): string {
  toPlain({}, others);
  if (PolicyDocument === undefined) throw resourceFault("#: required key [PolicyDocument] not found");
  return isFields(PolicyDocument) ? JSON.stringify(PolicyDocument) : String(PolicyDocument);
}

async function putPolicy({ sqs, spec: { urls, Policy } }: Subject<QueuePolicy>): Promise<void> {
  if (urls.length === 0) throw resourceFault("At least one queue must be given.");
  for (const QueueUrl of urls) await sqs("SetQueueAttributes", { QueueUrl, Attributes: { Policy } });
}

async function removePolicy({ sqs }: Subject, urls: string[]): Promise<void> {
  for (const QueueUrl of urls) await ifThere(sqs("SetQueueAttributes", { QueueUrl, Attributes: { Policy: "" } }));
}

async function hasPolicy({ sqs, spec }: Subject<QueuePolicy>): Promise<boolean> {
  const read = (QueueUrl: string) => ifThere(sqs("GetQueueAttributes", { QueueUrl, AttributeNames: ["Policy"] }));
  return (await Promise.all(spec.urls.map(read))).some((answer) => answer?.Attributes?.Policy);
}

const policyCalls = {
  create: putPolicy,
  async configure(subject: Subject<QueuePolicy>, before: QueuePolicy | undefined) {
    await putPolicy(subject);
    await removePolicy(subject, dropped(before?.urls, subject.spec.urls));
  },
  delete: (subject: Subject<QueuePolicy>) => removePolicy(subject, subject.spec.urls),
};

const queuePolicy = defineType(
  (properties): QueuePolicy => {
    const [{ Queues = [] }, rest] = takePlain({ Queues: "texts" }, properties);
    return { urls: Queues, Policy: readPolicy(rest) };
  },
  {
    ...policyCalls,
    attributes: ["Id"],
    isReplacedBy: anyOf(),
    // As on AWS, it overwrites a policy that the queue has, so that one does not count as a name that is taken.
    find: async (subject) =>
      subject.isClaimed && (await hasPolicy(subject))
        ? { id: subject.name, attributes: { Id: subject.name } }
        : undefined,
  },
);

const queueInlinePolicy = defineType(
  (properties): QueuePolicy => {
    const [{ Queue }, rest] = takePlain({ Queue: "text" }, properties);
    return { urls: Queue ? [Queue] : [], Policy: readPolicy(rest) };
  },
  {
    ...policyCalls,
    isReplacedBy: anyOf("Queue"),
    find: async (subject) => ((await hasPolicy(subject)) ? { id: subject.spec.urls.join() } : undefined),
  },
);

export const resourceTypes = {
  "AWS::SQS::Queue": queue,
  "AWS::SQS::QueuePolicy": queuePolicy,
  "AWS::SQS::QueueInlinePolicy": queueInlinePolicy,
};
