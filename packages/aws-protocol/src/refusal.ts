import { AwsError } from "./errors.ts";

/** Makes one kind of AWS error from its text. Input is refused by throwing it, at the first rule that is broken. */
export type Refusal = (message: string) => AwsError;

export const refusal =
  (code: string, status = 400): Refusal =>
  (message) =>
    new AwsError(code, message, { status });

/** Gives a check that a number, if one was sent, lies within bounds. */
export const rangeCheck =
  (refuse: Refusal) =>
  (subject: string, value: number | undefined, least: number, most: number): void => {
    if (value === undefined || (value >= least && value <= most)) return;
    throw refuse(`${subject} must be between ${least} and ${most}.`);
  };
