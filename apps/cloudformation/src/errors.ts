import { type AwsError, refusal } from "@slipway/aws-protocol";

export const invalid = refusal("ValidationError");

/** The same call may work in a moment. */
export const willPass = (error: AwsError) => [429, 502, 503].includes(error.status) || /^Throttling/.test(error.code);
