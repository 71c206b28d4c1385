import { isDeepStrictEqual } from "node:util";
import { AwsError, type S3 } from "@slipway/aws-protocol";
import { type BlobStore, sizeOf } from "@slipway/blobs";
import type { Reader } from "@slipway/store";
import { type Algorithm, checksumMember, checksumOutput, Digests } from "../bodies/checksums.ts";
import { checkSize, MOST_BYTES_AT_ONCE, storeBytes } from "../bodies/receive.ts";
import { isNotModified, preconditionFailed } from "../conditions.ts";
import { parseCopySource } from "../copy-source.ts";
import { readDescription, refuseCustomerKeys } from "../description.ts";
import { invalidArgument, invalidRequest } from "../errors.ts";
import type { Operation } from "../operation.ts";
import { checkPartNumber, parseCopyRange } from "../ranges.ts";
import { requireBucket } from "../records/bucket.ts";
import { type Content, type Description, lastModifiedOf, type StoredObject } from "../records/object.ts";
import { requireUpload } from "../records/upload.ts";
import { savePart } from "../save-part.ts";
import { requireObject, shownVersionId } from "../versions.ts";
import { writeObject, writtenOutput } from "../write-object.ts";

type CopyInput = Omit<S3.UploadPartCopyRequest, "UploadId" | "PartNumber">;

async function requireSource(reader: Reader, input: CopyInput) {
  const from = parseCopySource(input.CopySource);
  if (!from) throw invalidArgument("Copy Source must mention the source bucket and key: sourcebucket/sourcekey");
  const reference = { ...from, ExpectedBucketOwner: input.ExpectedSourceBucketOwner };
  const { bucket, object } = await requireObject(reader, reference).catch((error) => {
    if (!(error instanceof AwsError && error.code === "MethodNotAllowed")) throw error;
    throw invalidRequest("The source of a copy request may not specifically refer to a delete marker by version id.");
  });
  const conditions = {
    IfMatch: input.CopySourceIfMatch,
    IfNoneMatch: input.CopySourceIfNoneMatch,
    IfModifiedSince: input.CopySourceIfModifiedSince,
    IfUnmodifiedSince: input.CopySourceIfUnmodifiedSince,
  };
  if (isNotModified(conditions, object)) {
    throw preconditionFailed(`x-amz-copy-source-If-${conditions.IfNoneMatch ? "None-Match" : "Modified-Since"}`);
  }
  const isItself = from.Bucket === input.Bucket && from.Key === input.Key && from.VersionId === undefined;
  return { source: object, isItself, CopySourceVersionId: shownVersionId(bucket, object) };
}

/** A copy names the same blobs. It is one piece, so its bytes are read only if it needs digests that the source lacks. */
async function contentOfCopy(blobs: BlobStore, source: Content, asked: Algorithm | undefined): Promise<Content> {
  if (sizeOf(source.blobs) > MOST_BYTES_AT_ONCE) {
    throw invalidRequest(
      `The specified copy source is larger than the maximum allowable size for a copy source: ${MOST_BYTES_AT_ONCE}`,
    );
  }
  const algorithm = asked ?? source.checksum?.algorithm;
  if (!source.upload && algorithm === source.checksum?.algorithm) return source;
  const bytes = blobs.read(source.blobs);
  const digests = await Digests.by(["MD5", algorithm]);
  for await (const piece of bytes) digests.update(piece);
  return { blobs: source.blobs, etag: digests.etag, checksum: digests.checksum(algorithm) };
}

function descriptionOfCopy(
  input: S3.CopyObjectRequest,
  given: Description,
  { description }: StoredObject,
): Description {
  const { StorageClass, WebsiteRedirectLocation } = given.headers;
  const copied = { ...description.headers, StorageClass, WebsiteRedirectLocation };
  return {
    ...given,
    headers: input.MetadataDirective === "REPLACE" ? given.headers : copied,
    tags: input.TaggingDirective === "REPLACE" ? given.tags : description.tags,
  };
}

const changesSomething = (input: S3.CopyObjectRequest) =>
  input.MetadataDirective === "REPLACE" ||
  Boolean(input.StorageClass ?? input.WebsiteRedirectLocation ?? input.ServerSideEncryption ?? input.ChecksumAlgorithm);

export const copyObject: Operation<"CopyObject"> = async (input, context) => {
  const { store, blobs } = context;
  /** Kept for when the transaction runs again. */
  let known: { source: Content; copy: Content } | undefined;
  const { object, replaced, CopySourceVersionId } = await store.transact(async (tx) => {
    const bucket = await requireBucket(tx, input);
    const given = readDescription(input, bucket);
    const { source, isItself, CopySourceVersionId } = await requireSource(tx, input);
    if (isItself && !changesSomething(input)) {
      throw invalidRequest(
        "This copy request is illegal because it is trying to copy an object to itself without changing the object's metadata, storage class, website redirect location or encryption attributes.",
      );
    }
    if (!known || !isDeepStrictEqual(known.source, source.content)) {
      known = { source: source.content, copy: await contentOfCopy(blobs, source.content, input.ChecksumAlgorithm) };
    }
    const write = { bucket, input, content: known.copy, description: descriptionOfCopy(input, given, source) };
    return { ...(await writeObject(tx, context, { ...write, event: "ObjectCreated:Copy" })), CopySourceVersionId };
  });
  await blobs.release(replaced);
  const { etag, checksum } = object.content;
  return {
    CopyObjectResult: { ETag: etag, LastModified: lastModifiedOf(object), ...checksumOutput(checksum) },
    CopySourceVersionId,
    ...writtenOutput(object),
  };
};

export const uploadPartCopy: Operation<"UploadPartCopy"> = async (input, context) => {
  const { store, blobs } = context;
  checkPartNumber(input.PartNumber);
  refuseCustomerKeys(input);
  const { upload } = await requireUpload(store, input);
  const algorithm = upload.checksum?.algorithm;
  const digests = await Digests.by(["MD5", algorithm]);
  const { source, CopySourceVersionId } = await requireSource(store, input);
  const whole = sizeOf(source.content.blobs);
  const range = input.CopySourceRange ? parseCopyRange(input.CopySourceRange, whole) : { start: 0, end: whole };
  const size = checkSize(range.end - range.start);
  const bytes = blobs.read(source.content.blobs, range);
  const part = await storeBytes(blobs, { source: bytes, size, digests, algorithm }, (received) =>
    savePart(context, input, received),
  ).finally(() => bytes.destroy());
  return {
    CopyPartResult: { ETag: part.etag, LastModified: lastModifiedOf(part), ...checksumMember(part.checksum) },
    CopySourceVersionId,
    ...upload.description.encryption,
  };
};
