import { createHash } from "node:crypto";
import { ecsErrors } from "@slipway/aws-protocol";

/** The same for a repeat of one request: by its token, or else by the SDK's id for the call. */
export function requestKeyOf(request: { clientToken?: string }, invocationId: string | undefined): string | undefined {
  if (!/^[!-~]{0,36}$/.test(request.clientToken ?? "")) {
    throw ecsErrors.invalidParameter("clientToken can have at most 36 characters, from ASCII 33 to 126.");
  }
  const token = request.clientToken || invocationId;
  return (
    token &&
    createHash("sha256")
      .update(JSON.stringify([token, request]))
      .digest("base64url")
  );
}
