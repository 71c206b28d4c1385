import { AwsError } from "./errors.ts";
import type { WireRequest } from "./wire.ts";

/** Accounts and regions share nothing. */
export interface Scope {
  account: string;
  region: string;
}

const DEFAULT_SCOPE: Scope = { account: "000000000000", region: "us-east-1" };
const CREDENTIAL = /Credential=([^\s,]*)\/\d{8}\/([^/\s,]*)\/([^/\s,]+)\/aws4_request/;
/** An access key is an account's number, or one that AssumeRole made: `ASIA`, the account and a session's id. */
const ACCOUNT_IN_KEY = /^(?:(\d{12})|ASIA(\d{12})[A-Z0-9]+)$/;
const REGION = /^[A-Za-z0-9_-]{1,63}$/;

/** The service that a request was signed for. Signatures themselves are not checked. */
export function signingNameOf(request: Pick<WireRequest, "headers">): string | undefined {
  return CREDENTIAL.exec(request.headers.authorization ?? "")?.[3];
}

export function accessKeyOf(request: Pick<WireRequest, "headers">): string | undefined {
  return CREDENTIAL.exec(request.headers.authorization ?? "")?.[1];
}

export function scopeOf(request: Pick<WireRequest, "headers">): Scope {
  const [, accessKey, region] = CREDENTIAL.exec(request.headers.authorization ?? "") ?? [];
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
