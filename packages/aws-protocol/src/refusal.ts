import { AwsError } from "./errors.ts";

/** Makes one kind of AWS error from its text. Input is refused by throwing it, at the first rule that is broken. */
export type Refusal = (message: string) => AwsError;

export const refusal =
  (code: string, status = 400): Refusal =>
  (message) =>
    new AwsError(code, message, { status });
