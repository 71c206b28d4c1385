import type { Transaction } from "@slipway/store";
import { checkWriteConditions, type WriteConditions } from "./conditions.ts";
import { notify, type ObjectEvent } from "./notifications/notify.ts";
import type { CallContext } from "./operation.ts";
import type { Bucket } from "./records/bucket.ts";
import { NULL_VERSION, type StoredObject } from "./records/object.ts";
import { addVersion, currentVersion, nextVersion, unlessMarker } from "./versions.ts";

interface Write extends Pick<StoredObject, "content" | "description"> {
  bucket: Bucket;
  input: WriteConditions & { Key: string };
  event: ObjectEvent;
}

/** The end of a put, a copy and a multipart upload. The caller releases `replaced` once the commit is made. */
export async function writeObject(tx: Transaction, context: CallContext, write: Write) {
  const { bucket, input, content, description, event } = write;
  const current = await currentVersion(tx, bucket.name, input.Key);
  checkWriteConditions(input, unlessMarker(current));
  const object = { ...nextVersion(context.store, bucket, input.Key, current, tx.nowMs), content, description };
  const replaced = await addVersion(tx, object);
  await notify(tx, context, { bucket, event, version: object });
  return { object, replaced };
}

/** What each of them answers. */
export const writtenOutput = ({ versionId, description }: StoredObject) => ({
  VersionId: versionId === NULL_VERSION ? undefined : versionId,
  ...description.encryption,
});
