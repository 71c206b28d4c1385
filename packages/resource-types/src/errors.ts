import { AwsError, refusal } from "@slipway/aws-protocol";

/** Why one resource cannot be made or changed. It ends up in an event, not in a response. */
export const resourceFault = refusal("InvalidRequest");

export const hasCode = (error: unknown, ...codes: string[]) => error instanceof AwsError && codes.includes(error.code);

/** The call's answer, or nothing if it is refused with one of these codes. */
export async function unless<T>(codes: string | string[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasCode(error, ...[codes].flat())) return undefined;
    throw error;
  }
}
