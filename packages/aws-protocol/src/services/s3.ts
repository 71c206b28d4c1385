import { AwsError } from "../errors.ts";
import { model } from "../generated/s3-model.ts";
import type { Operations, Shapes } from "../generated/s3-types.ts";
import { toPathStyle } from "../s3-addressing.ts";
import { defineService, type InputFault } from "../service.ts";

/** S3's own words for the errors that every service shares. */
const SHARED_ERRORS: Record<string, { code: string; status: number }> = {
  UnknownOperationException: { code: "MethodNotAllowed", status: 405 },
  ServiceUnavailableException: { code: "ServiceUnavailable", status: 503 },
  ServerException: { code: "InternalError", status: 500 },
  AccessDeniedException: { code: "AccessDenied", status: 403 },
};

function codeOf(fault: InputFault): string {
  if (!fault.path) return fault.kind === "tooLarge" ? "MaxMessageLengthExceeded" : "MalformedXML";
  if (fault.path === "StorageClass") return "InvalidStorageClass";
  // Only a member of the body lies inside another.
  return fault.path.includes(".") ? "MalformedXML" : "InvalidArgument";
}

export const s3Service = defineService<Operations, Shapes>({
  signingName: "s3",
  model,
  maxBodyBytes: 4 * 1024 * 1024,
  refuse: (fault) => new AwsError(codeOf(fault), fault.message),
  notBuilt: (message) => new AwsError("NotImplemented", message, { status: 501 }),
  throttled: { code: "SlowDown", status: 503, message: "Please reduce your request rate." },
  failed: { code: "InternalError", status: 500, message: "We encountered an internal error. Please try again." },
  restate: toPathStyle,
  answerHeaders: (requestId) => ({
    "x-amz-request-id": requestId,
    // A page in a bucket would otherwise have an origin that Slipway trusts, and could submit jobs.
    "content-security-policy": "sandbox",
    "x-content-type-options": "nosniff",
  }),
  finishError(error) {
    const own = SHARED_ERRORS[error.code];
    return own ? new AwsError(own.code, error.message, { status: own.status }) : error;
  },
});
