import { asHeaderText, type S3 } from "@slipway/aws-protocol";
import { type ByteRange, sizeOf } from "@slipway/blobs";
import { checksumMember, checksumOutput } from "../bodies/checksums.ts";
import { isNotModified, unquoted } from "../conditions.ts";
import { refuseCustomerKeys } from "../description.ts";
import { invalidRequest } from "../errors.ts";
import { pageSizeOf } from "../listing.ts";
import type { Operation } from "../operation.ts";
import { parseRange, rangeOfPart } from "../ranges.ts";
import type { Bucket } from "../records/bucket.ts";
import { type Content, lastModifiedOf, type StoredObject } from "../records/object.ts";
import { requireObject, shownVersionId } from "../versions.ts";

const NOT_MODIFIED = 304;
const OVERRIDABLE = [
  "CacheControl",
  "ContentDisposition",
  "ContentEncoding",
  "ContentLanguage",
  "ContentType",
] as const;

/** The answer to a GET or a HEAD, and the bytes that it tells of. */
function describe(input: S3.GetObjectRequest, bucket: Bucket, object: StoredObject) {
  refuseCustomerKeys(input);
  const { content, description } = object;
  const { CacheControl, Expires } = description.headers;
  const identity = {
    ETag: content.etag,
    LastModified: lastModifiedOf(object),
    VersionId: shownVersionId(bucket, object),
  };
  if (isNotModified(input, object)) return { output: { StatusCode: NOT_MODIFIED, CacheControl, Expires, ...identity } };

  const size = sizeOf(content.blobs);
  const asked = rangeAskedFor(input, content, size);
  const range = asked ?? { start: 0, end: size };
  const output: S3.HeadObjectOutput = Object.assign({}, description.headers, description.encryption, identity);
  output.AcceptRanges = "bytes";
  output.ContentLength = range.end - range.start;
  output.TagCount = description.tags?.length || undefined;
  if (asked && range.end > range.start) {
    output.StatusCode = 206;
    output.ContentRange = `bytes ${range.start}-${range.end - 1}/${size}`;
  }
  const part = input.PartNumber ? content.upload?.parts[input.PartNumber - 1] : undefined;
  if (part) output.PartsCount = content.blobs.length;
  if (input.ChecksumMode && (part || output.ContentLength === size)) {
    Object.assign(output, checksumOutput(content.checksum), checksumMember(content.checksum && part?.checksum));
  }
  for (const header of OVERRIDABLE) {
    const override = input[`Response${header}`];
    if (override !== undefined) output[header] = asHeaderText(override);
  }
  if (input.ResponseExpires !== undefined) output.Expires = new Date(input.ResponseExpires * 1000).toUTCString();
  return { output, range };
}

function rangeAskedFor(
  { Range, PartNumber }: S3.GetObjectRequest,
  content: Content,
  size: number,
): ByteRange | undefined {
  if (PartNumber === undefined) return Range ? parseRange(Range, size) : undefined;
  if (Range) throw invalidRequest("Cannot specify both Range header and partNumber query parameter");
  return rangeOfPart(content, PartNumber);
}

export const getObject: Operation<"GetObject"> = async (input, { store, blobs }) => {
  const { bucket, object } = await requireObject(store, input);
  const { output, range } = describe(input, bucket, object);
  return Object.assign(output, { Body: range && blobs.read(object.content.blobs, range) });
};

export const headObject: Operation<"HeadObject"> = async (input, { store }) => {
  const { bucket, object } = await requireObject(store, input);
  return describe(input, bucket, object).output;
};

export const getObjectAttributes: Operation<"GetObjectAttributes"> = async (input, { store }) => {
  refuseCustomerKeys(input);
  const { bucket, object } = await requireObject(store, input);
  const { content, description } = object;
  // Here a checksum of checksums has no count of parts after it.
  const checksum = content.checksum && { ...content.checksum, value: content.checksum.value.replace(/-\d+$/, "") };
  const attributes: Record<S3.ObjectAttributes, unknown> = {
    ETag: unquoted(content.etag),
    Checksum: checksum && checksumOutput(checksum),
    ObjectParts: describeParts(input, content),
    StorageClass: description.headers.StorageClass ?? "STANDARD",
    ObjectSize: sizeOf(content.blobs),
  };
  return {
    LastModified: lastModifiedOf(object),
    VersionId: shownVersionId(bucket, object),
    ...Object.fromEntries(input.ObjectAttributes.map((name) => [name, attributes[name]])),
  };
};

/** S3 lists them only for an object that has a checksum. */
function describeParts(
  { PartNumberMarker = 0, MaxParts }: S3.GetObjectAttributesRequest,
  { upload, blobs, checksum }: Content,
): S3.GetObjectAttributesParts | undefined {
  if (!upload || !checksum) return upload && { TotalPartsCount: blobs.length };
  const rest = upload.parts
    .map((part, i) => ({ PartNumber: part.number, Size: blobs[i]?.size, ...checksumMember(part.checksum) }))
    .filter(({ PartNumber }) => PartNumber > PartNumberMarker);
  const Parts = rest.slice(0, pageSizeOf(MaxParts));
  return {
    TotalPartsCount: blobs.length,
    PartNumberMarker,
    NextPartNumberMarker: Parts.at(-1)?.PartNumber,
    MaxParts: pageSizeOf(MaxParts),
    IsTruncated: rest.length > Parts.length,
    Parts,
  };
}
