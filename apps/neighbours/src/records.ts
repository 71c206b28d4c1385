import { AwsError } from "@slipway/aws-protocol";
import { z } from "zod";

export const scopeSchema = z.object({ account: z.string(), region: z.string() });

/** Makes one kind of AWS error from its text. */
export type Refusal = (message: string) => AwsError;

export const refusal =
  (code: string, status = 400): Refusal =>
  (message) =>
    new AwsError(code, message, { status });

export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Gives nothing for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch {
    return undefined;
  }
}
