import { checksumOutput } from "../bodies/checksums.ts";
import { receive } from "../bodies/receive.ts";
import { readDescription } from "../description.ts";
import { notSupported } from "../errors.ts";
import type { Operation } from "../operation.ts";
import { requireBucket } from "../records/bucket.ts";
import { writeObject, writtenOutput } from "../write-object.ts";

export const putObject: Operation<"PutObject"> = async (input, context) => {
  const { store, blobs } = context;
  if (input.WriteOffsetBytes !== undefined) throw notSupported("appending, which is for directory buckets");
  const description = readDescription(input, await requireBucket(store, input));
  const { object, replaced } = await receive(blobs, input, undefined, ({ blob, etag, checksum }) =>
    store.transact(async (tx) => {
      const bucket = await requireBucket(tx, input);
      const content = { blobs: [blob], etag, checksum };
      return writeObject(tx, context, { bucket, input, content, description, event: "ObjectCreated:Put" });
    }),
  );
  await blobs.release(replaced);
  return { ETag: object.content.etag, ...checksumOutput(object.content.checksum), ...writtenOutput(object) };
};
