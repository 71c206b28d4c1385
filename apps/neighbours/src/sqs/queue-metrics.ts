import { createClient } from "@slipway/aws-protocol";
import { sqsService } from "@slipway/aws-protocol/sqs";
import { unless } from "@slipway/resource-types";
import type { SampleMetrics } from "@slipway/service";

/** By the queue's attribute that gives each. */
const METRICS = {
  ApproximateNumberOfMessages: "ApproximateNumberOfMessagesVisible",
  ApproximateNumberOfMessagesNotVisible: "ApproximateNumberOfMessagesNotVisible",
  ApproximateNumberOfMessagesDelayed: "ApproximateNumberOfMessagesDelayed",
};

export const sampleDepth: SampleMetrics = async ({ scope, dimensions: { QueueName, ...others } }, { gateway }) => {
  if (!QueueName || Object.keys(others).length > 0) return undefined;
  const sqs = createClient(sqsService, gateway);
  const { QueueUrl } = (await unless("QueueDoesNotExist", sqs(scope, "GetQueueUrl", { QueueName }))) ?? {};
  if (!QueueUrl) return undefined;
  const { Attributes = {} } = await sqs(scope, "GetQueueAttributes", { QueueUrl, AttributeNames: ["All"] });
  return {
    metrics: Object.entries(METRICS).map(([attribute, name]) => ({
      name,
      unit: "Count",
      values: [Number(Attributes[attribute] ?? 0)],
    })),
  };
};
