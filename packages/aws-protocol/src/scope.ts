import { AwsError } from "./errors.ts";
import { queryOf, type RequestHead } from "./wire.ts";

/** Accounts and regions share nothing. */
export interface Scope {
  account: string;
  region: string;
}

export const DEFAULT_SCOPE: Scope = { account: "000000000000", region: "us-east-1" };
export const S3_CONTROL = "s3-control";
const CREDENTIAL = /Credential=([^\s,]*)\/\d{8}\/([^/\s,]*)\/([^/\s,]+)\/aws4_request/;
/** An access key is an account's number, or one that AssumeRole made: `ASIA`, the account and a session's id. */
const ACCOUNT_IN_KEY = /^(?:(\d{12})|ASIA(\d{12})[A-Z0-9]+)$/;
const REGION = /^[A-Za-z0-9_-]{1,63}$/;

type Signed = Pick<RequestHead, "url" | "headers">;

/** The access key, region and service, from the header or else from a presigned URL. Signatures are not checked. */
function credentialOf(request: Signed): (string | undefined)[] {
  const { authorization } = request.headers;
  const presigned = () => (request.url.includes("?") ? `Credential=${queryOf(request).get("X-Amz-Credential")}` : "");
  return CREDENTIAL.exec(authorization ?? presigned())?.slice(1) ?? [];
}

/** The service that a request was signed for. */
export function signingNameOf(request: Signed): string | undefined {
  const isOldS3Url = !request.headers.authorization && /[?&]AWSAccessKeyId=/.test(request.url);
  const name = isOldS3Url ? "s3" : credentialOf(request)[2];
  // Another API signs as S3, and its paths would pass for buckets.
  return name === "s3" && request.headers["x-amz-account-id"] ? S3_CONTROL : name;
}

export function accessKeyOf(request: Signed): string | undefined {
  return credentialOf(request)[0];
}

export function scopeOf(request: Signed): Scope {
  const [accessKey, region] = credentialOf(request);
  if (accessKey === undefined || region === undefined) return DEFAULT_SCOPE;
  if (!REGION.test(region)) {
    throw new AwsError("InvalidSignatureException", "Credential should be scoped to a valid region.");
  }
  return { account: ACCOUNT_IN_KEY.exec(accessKey)?.slice(1).join("") ?? DEFAULT_SCOPE.account, region };
}

/** An `Authorization` header from which `scopeOf` reads this scope back. */
export function authorizationFor({ account, region }: Scope, signingName: string): string {
  return `AWS4-HMAC-SHA256 Credential=${account}/20000101/${region}/${signingName}/aws4_request`;
}

export function scopeKey({ account, region }: Scope): string {
  return `${account}:${region}`;
}

export function parseScopeKey(key: string): Scope {
  const [account = "", region = ""] = key.split(":");
  return { account, region };
}

export function sameScope(a: Scope, b: Scope): boolean {
  return a.account === b.account && a.region === b.region;
}
