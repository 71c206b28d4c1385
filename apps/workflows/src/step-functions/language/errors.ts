import { z } from "zod";
import { isTooLarge, type Json, MOST_DATA_BYTES, weigh } from "./json.ts";

export const RUNTIME = "States.Runtime";
export const TIMEOUT = "States.Timeout";
export const TASK_FAILED = "States.TaskFailed";
export const DATA_LIMIT_EXCEEDED = "States.DataLimitExceeded";
export const QUERY_EVALUATION_ERROR = "States.QueryEvaluationError";

/** Why a state or an execution failed. Both parts are the user's to leave out. */
export const failureSchema = z.object({
  error: z.string().optional(),
  cause: z.string().optional(),
  /** It is reported as `States.Timeout`, and also matches `States.HeartbeatTimeout`. */
  isMissedHeartbeat: z.boolean().optional(),
});
export type Failure = z.infer<typeof failureSchema>;

/** A state's fields could not be applied to its data. */
export class StateError extends Error {
  readonly error: string;
  /** The field whose JSONata expression failed. */
  readonly location: string | undefined;

  constructor(error: string, message: string, location?: string) {
    super(message);
    this.error = error;
    this.location = location;
  }
}

export const runtimeError = (message: string) => new StateError(RUNTIME, message);

/** Data that is nested too deeply for the stack is its state's failure, not Slipway's. */
export function asStateError(error: unknown): StateError {
  if (error instanceof StateError) return error;
  if (error instanceof RangeError) return runtimeError("The data is too large or nested too deeply.");
  throw error;
}

export const tooLargeCause = (subject: string) =>
  `The state/task '${subject}' returned a result with a size exceeding the maximum number of bytes service limit.`;

/** The text of data that is passed on, which must be within AWS's limit. */
export function toData(value: Json, subject: string): string {
  const text = weigh(value) > MOST_DATA_BYTES ? undefined : JSON.stringify(value);
  if (text === undefined || isTooLarge(text)) throw new StateError(DATA_LIMIT_EXCEEDED, tooLargeCause(subject));
  return text;
}
