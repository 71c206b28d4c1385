import { AwsError, type S3 } from "@slipway/aws-protocol";
import type { Transaction } from "@slipway/store";
import { checkWriteConditions } from "../conditions.ts";
import { malformedXml, notSupported } from "../errors.ts";
import { notify } from "../notifications/notify.ts";
import type { CallContext, Operation } from "../operation.ts";
import { requireBucket } from "../records/bucket.ts";
import { addVersion, checkKey, findVersion, nextVersion, removeVersion, unlessMarker } from "../versions.ts";

const MOST_AT_ONCE = 1_000;

async function deleteIn(tx: Transaction, context: CallContext, input: S3.DeleteObjectRequest) {
  const { Key, VersionId } = input;
  const [bucket, found] = await Promise.all([requireBucket(tx, input), findVersion(tx, input.Bucket, Key, VersionId)]);
  checkWriteConditions(input, unlessMarker(found?.version));
  if (bucket.versioning && VersionId === undefined) {
    const marker = nextVersion(context.store, bucket, Key, found?.version, tx.nowMs);
    const dropped = await addVersion(tx, marker);
    await notify(tx, context, { bucket, event: "ObjectRemoved:DeleteMarkerCreated", version: marker });
    return { output: { DeleteMarker: true, VersionId: marker.versionId }, dropped };
  }
  if (!found) return { output: { VersionId }, dropped: [] };
  const { version, isCurrent } = found;
  await removeVersion(tx, bucket, version, isCurrent);
  await notify(tx, context, { bucket, event: "ObjectRemoved:Delete", version });
  return {
    output: { DeleteMarker: version.content ? undefined : true, VersionId },
    dropped: version.content?.blobs ?? [],
  };
}

export const deleteObject: Operation<"DeleteObject"> = async (input, context) => {
  checkKey(input.Key);
  if ((input.IfMatchSize ?? input.IfMatchLastModifiedTime) !== undefined) {
    throw notSupported("conditions on size and time, which are for directory buckets");
  }
  const { output, dropped } = await context.store.transact((tx) => deleteIn(tx, context, input));
  await context.blobs.release(dropped);
  return output;
};

export const deleteObjects: Operation<"DeleteObjects"> = async (input, context) => {
  const { Objects, Quiet } = input.Delete;
  if (Objects.length > MOST_AT_ONCE) throw malformedXml();
  const { name: Bucket } = await requireBucket(context.store, input);

  async function deleteOne(entry: S3.ObjectIdentifier): Promise<S3.DeletedObject & S3.Error> {
    const { Key } = entry;
    const VersionId = entry.VersionId || undefined;
    const conditions = {
      IfMatch: entry.ETag,
      IfMatchSize: entry.Size,
      IfMatchLastModifiedTime: entry.LastModifiedTime,
    };
    try {
      const { DeleteMarker, VersionId: touched } = await deleteObject(
        { Bucket, Key, VersionId, ...conditions },
        context,
      );
      return { Key, VersionId, DeleteMarker, DeleteMarkerVersionId: DeleteMarker ? touched : undefined };
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      return { Key, VersionId, Code: error.code, Message: error.message };
    }
  }

  // The versions of one key would contend, so they go one after another.
  const lastOfKey = new Map<string, Promise<unknown>>();
  const results = await Promise.all(
    Objects.map((entry) => {
      const result = Promise.resolve(lastOfKey.get(entry.Key)).then(() => deleteOne(entry));
      lastOfKey.set(entry.Key, result);
      return result;
    }),
  );
  return { Deleted: Quiet ? [] : results.filter(({ Code }) => !Code), Errors: results.filter(({ Code }) => Code) };
};
