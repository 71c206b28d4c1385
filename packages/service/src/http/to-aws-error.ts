import { AwsError, serviceUnavailable } from "@slipway/aws-protocol";
import { ContentionError, StoreUnavailableError, UnreadableRecordError } from "@slipway/store";
import type { Log } from "../log.ts";

/** What a caller is told of a failure. The details of one that nobody expected go to the log. */
export function toAwsError(error: unknown, log: Log): AwsError {
  if (error instanceof AwsError) return error;
  if (error instanceof StoreUnavailableError || error instanceof ContentionError)
    return serviceUnavailable(error.message);
  const known = error instanceof UnreadableRecordError;
  if (!known) log.failure(error);
  const message = known ? error.message : "Slipway met an internal error; its log has the details.";
  return new AwsError("ServerException", message, { status: 500 });
}
