import { AwsError, queryOf, type RequestHead } from "@slipway/aws-protocol";
import { accessDenied } from "./errors.ts";

const LONGEST_LIFE_SECONDS = 7 * 86_400;

/** A presigned URL's signature is not checked, as none is. Its time is. */
export function checkExpiry(request: RequestHead, nowMs: number): void {
  if (request.headers.authorization) return;
  if (nowMs > expiryOf(queryOf(request))) throw accessDenied("Request has expired");
}

function expiryOf(query: URLSearchParams): number {
  if (query.has("AWSAccessKeyId")) return Number(query.get("Expires")) * 1000;
  if (!query.has("X-Amz-Credential")) return Infinity;
  const seconds = Number(query.get("X-Amz-Expires"));
  const date = query.get("X-Amz-Date")?.replace(/^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\dZ)$/, "$1-$2-$3:$4:$5");
  const expiresAtMs = Date.parse(date ?? "") + seconds * 1000;
  if (!Number.isNaN(expiresAtMs) && seconds <= LONGEST_LIFE_SECONDS) return expiresAtMs;
  const message = `X-Amz-Date must be a time, and X-Amz-Expires at most a week (${LONGEST_LIFE_SECONDS} seconds)`;
  throw new AwsError("AuthorizationQueryParametersError", message);
}
