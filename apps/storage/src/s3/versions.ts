// How a key's versions are found, added and removed. A bucket without versioning is the case of one null version.
import { AwsError } from "@slipway/aws-protocol";
import type { Blob } from "@slipway/blobs";
import { joinKey, type Reader, type Store, type Transaction } from "@slipway/store";
import { invalidArgument, noSuchKey, notFound } from "./errors.ts";
import { type Bucket, type BucketReference, requireBucket } from "./records/bucket.ts";
import { orderOf } from "./records/key-order.ts";
import {
  currentVersions,
  NULL_VERSION,
  noncurrentVersions,
  rankOf,
  type StoredObject,
  type Version,
  versionsOf,
} from "./records/object.ts";

/** It begins with the version's rank, so that a listing can go on from a version that has been deleted. */
const VERSION_ID = /^(\d{16})[0-9a-f]{16}$/;
const MOST_KEY_BYTES = 1024;

export interface ObjectReference extends BucketReference {
  Key: string;
  VersionId?: string;
}

export function checkKey(key: string): void {
  if (Buffer.byteLength(key) > MOST_KEY_BYTES) throw new AwsError("KeyTooLongError", "Your key is too long");
}

/** Gives nothing for the null version, whose id tells no rank. */
export function rankInVersionId(versionId: string): string | undefined {
  const rank = VERSION_ID.exec(versionId)?.[1];
  if (rank === undefined && versionId !== NULL_VERSION) throw invalidArgument("Invalid version id specified");
  return rank;
}

/** A bucket that never had versioning tells no version's id. */
export const shownVersionId = (bucket: Bucket, { versionId }: Version) => (bucket.versioning ? versionId : undefined);

export const currentVersion = (reader: Reader, bucket: string, key: string) =>
  reader.get(currentVersions, joinKey(bucket, key));

export async function findVersion(reader: Reader, bucket: string, key: string, versionId: string | undefined) {
  if (versionId !== undefined) rankInVersionId(versionId);
  const [current, noncurrent] = await Promise.all([
    currentVersion(reader, bucket, key),
    versionId === undefined ? undefined : reader.get(noncurrentVersions, joinKey(bucket, key, versionId)),
  ]);
  const isCurrent = versionId === undefined || current?.versionId === versionId;
  const version = isCurrent ? current : noncurrent;
  return version && { version, isCurrent, collection: isCurrent ? currentVersions : noncurrentVersions };
}

export async function requireObject(reader: Reader, reference: ObjectReference) {
  const { Bucket, Key, VersionId } = reference;
  const [bucket, found] = await Promise.all([
    requireBucket(reader, reference),
    findVersion(reader, Bucket, Key, VersionId),
  ]);
  if (!found) {
    if (VersionId === undefined) throw noSuchKey(Key);
    throw notFound("NoSuchVersion", "The specified version does not exist.", { Key, VersionId });
  }
  const { version, collection } = found;
  if (version.content) return { bucket, object: version, collection };
  const headers = { "x-amz-delete-marker": "true", "x-amz-version-id": version.versionId };
  if (VersionId === undefined) throw noSuchKey(Key, headers);
  const message = "The specified method is not allowed against this resource.";
  const deletedAt = new Date(version.modifiedAtMs).toUTCString();
  throw new AwsError("MethodNotAllowed", message, {
    status: 405,
    headers: { ...headers, allow: "DELETE", "last-modified": deletedAt },
  });
}

/** The members that make a version the next of its key. */
export function nextVersion(store: Store, bucket: Bucket, key: string, current: Version | undefined, nowMs: number) {
  const sequence = nextSequence(store, current);
  const isVersioned = bucket.versioning === "Enabled";
  const versionId = isVersioned ? rankOf(sequence) + store.newId().replaceAll("-", "").slice(-16) : NULL_VERSION;
  return { bucket: bucket.name, key, versionId, sequence, modifiedAtMs: nowMs };
}

export const nextSequence = (store: Store, current: Version | undefined) =>
  Math.max(Number(store.nextOrder()), (current?.sequence ?? 0) + 1);

/** Makes a version the current one. Gives the blobs of the null version that it replaces, if it does. */
export async function addVersion(tx: Transaction, version: Version): Promise<Blob[]> {
  const { bucket, key, versionId } = version;
  const current = await currentVersion(tx, bucket, key);
  const replaced = current && versionId === NULL_VERSION ? await findVersion(tx, bucket, key, versionId) : undefined;
  if (replaced && !replaced.isCurrent) tx.delete(noncurrentVersions, replaced.version);
  if (current && !replaced?.isCurrent) tx.put(noncurrentVersions, current);
  tx.put(currentVersions, version);
  return replaced?.version.content?.blobs ?? [];
}

/** Removes a version for good. If it was the current one, the next newest takes its place. */
export async function removeVersion(
  tx: Transaction,
  bucket: Bucket,
  version: Version,
  isCurrent: boolean,
): Promise<void> {
  tx.delete(isCurrent ? currentVersions : noncurrentVersions, version);
  if (!isCurrent || !bucket.versioning) return;
  const options = { prefix: orderOf(version.key, ""), limit: 1 };
  const [successor] = (await tx.page(noncurrentVersions, versionsOf(bucket.name), options)).items;
  if (!successor) return;
  tx.delete(noncurrentVersions, successor);
  tx.put(currentVersions, successor);
}

export const unlessMarker = (version: Version | undefined): StoredObject | undefined =>
  version?.content ? version : undefined;
