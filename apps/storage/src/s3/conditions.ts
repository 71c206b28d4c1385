import { AwsError } from "@slipway/aws-protocol";
import { noSuchKey, notSupported } from "./errors.ts";
import { lastModifiedOf, type StoredObject } from "./records/object.ts";

export interface WriteConditions {
  IfMatch?: string;
  IfNoneMatch?: string;
}

export interface ReadConditions extends WriteConditions {
  IfModifiedSince?: number;
  IfUnmodifiedSince?: number;
}

export const preconditionFailed = (Condition: string) =>
  new AwsError("PreconditionFailed", "At least one of the pre-conditions you specified did not hold", {
    status: 412,
    members: { Condition },
  });

export const unquoted = (etag: string) => etag.trim().replace(/^(W\/)?"|"$/g, "");

const matches = (list: string, { content }: StoredObject) =>
  list.split(",").some((etag) => ["*", unquoted(content.etag)].includes(unquoted(etag)));

/** Throws for a condition that fails, and says whether the reader's copy is fresh. An ETag outranks a time. */
export function isNotModified(conditions: ReadConditions, object: StoredObject): boolean {
  const { IfMatch, IfNoneMatch, IfModifiedSince = -Infinity, IfUnmodifiedSince = Infinity } = conditions;
  if (IfMatch !== undefined && !matches(IfMatch, object)) throw preconditionFailed("If-Match");
  if (IfMatch === undefined && lastModifiedOf(object) > IfUnmodifiedSince)
    throw preconditionFailed("If-Unmodified-Since");
  return IfNoneMatch === undefined ? lastModifiedOf(object) <= IfModifiedSince : matches(IfNoneMatch, object);
}

export function checkWriteConditions(
  { Key, IfMatch, IfNoneMatch }: WriteConditions & { Key: string },
  current: StoredObject | undefined,
): void {
  if (IfNoneMatch !== undefined && IfNoneMatch !== "*")
    throw notSupported("If-None-Match with an ETag on a write, nor does S3");
  if (IfNoneMatch && current) throw preconditionFailed("If-None-Match");
  if (IfMatch === undefined) return;
  if (!current) throw noSuchKey(Key);
  if (!matches(IfMatch, current)) throw preconditionFailed("If-Match");
}
