import { AwsError, refusal } from "@slipway/aws-protocol";
import { sqsError } from "@slipway/aws-protocol/sqs";

export const invalid = refusal("InvalidParameterValue");
export const invalidAttribute = refusal("InvalidAttributeValue");
export const overLimit = refusal("OverLimit", 403);
export const notFound = refusal("ResourceNotFoundException", 404);

export const noQueue = () => sqsError("NonExistentQueue", "The specified queue does not exist.");
export const unknownAttribute = (name: string) => new AwsError("InvalidAttributeName", `Unknown Attribute ${name}.`);

export const missing = (parameter: string) =>
  new AwsError("MissingParameter", `The request must contain the parameter ${parameter}.`);

export const invalidValue = (parameter: string, value: string | number, reason: string) =>
  invalid(`Value ${String(value).slice(0, 300)} for parameter ${parameter} is invalid. Reason: ${reason}.`);

export function checkRange(parameter: string, value: number | undefined, least: number, most: number): void {
  if (value === undefined || (value >= least && value <= most)) return;
  throw invalidValue(parameter, value, `Must be between ${least} and ${most}, if provided`);
}

/** For group, deduplication and attempt ids. */
export function checkToken(parameter: string, value: string | undefined): void {
  if (value === undefined || /^[!-~]{1,128}$/.test(value)) return;
  const reason = `${parameter} can only include alphanumeric and punctuation characters. 1 to 128 in length`;
  throw invalidValue(parameter, value, reason);
}
