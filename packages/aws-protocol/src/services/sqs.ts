import { AwsError } from "../errors.ts";
import { model } from "../generated/sqs-model.ts";
import type { Operations, Shapes } from "../generated/sqs-types.ts";
import { defineService } from "../service.ts";

/** SQS began as a query service. SDKs still give users those codes, which they take from a header. */
const QUERY_CODES: Record<string, string> = {
  BatchEntryIdsNotDistinct: "AWS.SimpleQueueService.BatchEntryIdsNotDistinct",
  BatchRequestTooLong: "AWS.SimpleQueueService.BatchRequestTooLong",
  EmptyBatchRequest: "AWS.SimpleQueueService.EmptyBatchRequest",
  InvalidBatchEntryId: "AWS.SimpleQueueService.InvalidBatchEntryId",
  InvalidParameterValueException: "InvalidParameterValue",
  MessageNotInflight: "AWS.SimpleQueueService.MessageNotInflight",
  MissingRequiredParameterException: "MissingParameter",
  PurgeQueueInProgress: "AWS.SimpleQueueService.PurgeQueueInProgress",
  QueueDeletedRecently: "AWS.SimpleQueueService.QueueDeletedRecently",
  QueueDoesNotExist: "AWS.SimpleQueueService.NonExistentQueue",
  QueueNameExists: "QueueAlreadyExists",
  TooManyEntriesInBatchRequest: "AWS.SimpleQueueService.TooManyEntriesInBatchRequest",
  UnsupportedOperation: "AWS.SimpleQueueService.UnsupportedOperation",
};

export const queryCodeOf = ({ code }: AwsError) => QUERY_CODES[code] ?? code;

export const sqsService = defineService<Operations, Shapes>({
  signingName: "sqs",
  model,
  // A message has up to 1 MiB, and JSON may spend six bytes on one.
  maxBodyBytes: 7 * 1024 * 1024,
  resourceMembers: { QueueName: String, QueueUrl: (url) => url.slice(url.lastIndexOf("/") + 1), SourceArn: String },
  refuse: (fault) =>
    fault.kind === "missing"
      ? new AwsError("MissingRequiredParameterException", `The request must contain the parameter ${fault.path}.`)
      : new AwsError(
          fault.kind === "malformed" ? "SerializationException" : "InvalidParameterValueException",
          fault.message,
        ),
  notBuilt: (message) => new AwsError("UnsupportedOperation", message),
  throttled: { code: "RequestThrottled", status: 403 },
  finishError(error) {
    const { code, message, status, members } = error;
    const queryError = `${queryCodeOf(error)};${status < 500 ? "Sender" : "Receiver"}`;
    return new AwsError(code, message, { status, members, headers: { "x-amzn-query-error": queryError } });
  },
});
