import { aclOutput, readGrants } from "../access.ts";
import { notify, type ObjectEvent } from "../notifications/notify.ts";
import type { CallContext, Operation } from "../operation.ts";
import type { Bucket } from "../records/bucket.ts";
import type { Description } from "../records/object.ts";
import { checkTags, MOST_OBJECT_TAGS } from "../tags.ts";
import { type ObjectReference, requireObject, shownVersionId } from "../versions.ts";

function changeDescription(
  context: CallContext,
  reference: ObjectReference,
  event: ObjectEvent,
  change: (bucket: Bucket) => Partial<Description>,
) {
  return context.store.transact(async (tx) => {
    const { bucket, object, collection } = await requireObject(tx, reference);
    tx.put(collection, { ...object, description: { ...object.description, ...change(bucket) } });
    await notify(tx, context, { bucket, event, version: object });
    return { VersionId: shownVersionId(bucket, object) };
  });
}

export const getObjectTagging: Operation<"GetObjectTagging"> = async (input, { store }) => {
  const { bucket, object } = await requireObject(store, input);
  return { TagSet: object.description.tags ?? [], VersionId: shownVersionId(bucket, object) };
};

export const putObjectTagging: Operation<"PutObjectTagging"> = (input, context) =>
  changeDescription(context, input, "ObjectTagging:Put", () => ({
    tags: checkTags(input.Tagging.TagSet, MOST_OBJECT_TAGS),
  }));

export const deleteObjectTagging: Operation<"DeleteObjectTagging"> = (input, context) =>
  changeDescription(context, input, "ObjectTagging:Delete", () => ({ tags: undefined }));

export const getObjectAcl: Operation<"GetObjectAcl"> = async (input, { store }) => {
  const { bucket, object } = await requireObject(store, input);
  return aclOutput(bucket, object.description.grants);
};

export const putObjectAcl: Operation<"PutObjectAcl"> = async (input, context) => {
  await changeDescription(context, input, "ObjectAcl:Put", (bucket) => ({ grants: readGrants(input, bucket) }));
  return {};
};
