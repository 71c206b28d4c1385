import type { S3 } from "@slipway/aws-protocol";
import { idsOf, sortableNumber } from "@slipway/store";
import { ownerOf } from "../access.ts";
import { checksumMember } from "../bodies/checksums.ts";
import { isCrc } from "../bodies/combine.ts";
import { receive } from "../bodies/receive.ts";
import { readDescription, refuseCustomerKeys } from "../description.ts";
import { invalidRequest, notSupported } from "../errors.ts";
import { encoderFor, listingOutput, listKeys, pageSizeOf } from "../listing.ts";
import type { Operation } from "../operation.ts";
import { checkPartNumber } from "../ranges.ts";
import { type Bucket, requireBucket } from "../records/bucket.ts";
import { lastModifiedOf } from "../records/object.ts";
import {
  blobsOfParts,
  endUpload,
  parts,
  partsOf,
  requireUpload,
  type Upload,
  uploads,
  uploadsOf,
} from "../records/upload.ts";
import { savePart } from "../save-part.ts";

function readChecksumPlan({
  ChecksumAlgorithm: algorithm,
  ChecksumType,
}: S3.CreateMultipartUploadRequest): Upload["checksum"] {
  if (!algorithm) {
    if (!ChecksumType) return undefined;
    throw invalidRequest("The x-amz-checksum-type header can only be used with the x-amz-checksum-algorithm header.");
  }
  const type = ChecksumType ?? (algorithm === "CRC64NVME" ? "FULL_OBJECT" : "COMPOSITE");
  if (type === "FULL_OBJECT" ? isCrc(algorithm) : algorithm !== "CRC64NVME") return { algorithm, type };
  throw invalidRequest(
    `The ${type} checksum type cannot be used with the ${algorithm.toLowerCase()} checksum algorithm.`,
  );
}

const describeUpload = (bucket: Bucket, { id, key, description, checksum }: Upload) => ({
  Key: key,
  UploadId: id,
  Owner: ownerOf(bucket),
  Initiator: ownerOf(bucket),
  StorageClass: description.headers.StorageClass ?? "STANDARD",
  ChecksumAlgorithm: checksum?.algorithm,
  ChecksumType: checksum?.type,
});

export const createMultipartUpload: Operation<"CreateMultipartUpload"> = (input, { store }) =>
  store.transact(async (tx) => {
    const bucket = await requireBucket(tx, input);
    const upload = tx.put(uploads, {
      id: store.nextOrder() + store.newId().replaceAll("-", ""),
      bucket: bucket.name,
      key: input.Key,
      initiatedAtMs: tx.nowMs,
      description: readDescription(input, bucket),
      checksum: readChecksumPlan(input),
    });
    return { Bucket: bucket.name, ...describeUpload(bucket, upload), ...upload.description.encryption };
  });

export const uploadPart: Operation<"UploadPart"> = async (input, context) => {
  checkPartNumber(input.PartNumber);
  refuseCustomerKeys(input);
  const { upload } = await requireUpload(context.store, input);
  const part = await receive(context.blobs, input, upload.checksum?.algorithm, (received) =>
    savePart(context, input, received),
  );
  return { ETag: part.etag, ...checksumMember(part.checksum), ...upload.description.encryption };
};

export const abortMultipartUpload: Operation<"AbortMultipartUpload"> = async (input, { store, blobs }) => {
  if (input.IfMatchInitiatedTime !== undefined) throw notSupported("this condition, which is for directory buckets");
  const dropped = await store.transact(async (tx) => endUpload(tx, (await requireUpload(tx, input)).upload));
  await blobs.release(blobsOfParts(dropped));
  return {};
};

export const listParts: Operation<"ListParts"> = async (input, { store }) => {
  const { PartNumberMarker = 0 } = input;
  const { bucket, upload } = await requireUpload(store, input);
  const limit = pageSizeOf(input.MaxParts);
  const hits = await store.scan(partsOf(upload.id), { from: sortableNumber(PartNumberMarker + 1), limit: limit + 1 });
  const page = await store.getMany(parts, idsOf(hits.slice(0, limit)));
  return {
    Bucket: bucket.name,
    ...describeUpload(bucket, upload),
    PartNumberMarker,
    NextPartNumberMarker: page.at(-1)?.number ?? PartNumberMarker,
    MaxParts: limit,
    IsTruncated: limit > 0 && hits.length > limit,
    Parts: page.map((part) => ({
      PartNumber: part.number,
      LastModified: lastModifiedOf(part),
      ETag: part.etag,
      Size: part.blob.size,
      ...checksumMember(part.checksum),
    })),
  };
};

export const listMultipartUploads: Operation<"ListMultipartUploads"> = async (input, { store }) => {
  const { KeyMarker = "", UploadIdMarker = "" } = input;
  const bucket = await requireBucket(store, input);
  const limit = pageSizeOf(input.MaxUploads);
  const marker = KeyMarker ? { key: KeyMarker, ranks: UploadIdMarker ? [UploadIdMarker] : [] } : undefined;
  const page = await listKeys(store, uploadsOf(bucket.name), input, limit, marker);
  const encode = encoderFor(input);
  return {
    ...listingOutput(input, page),
    Bucket: bucket.name,
    KeyMarker: encode(KeyMarker),
    UploadIdMarker,
    NextKeyMarker: encode(page.next?.key),
    NextUploadIdMarker: page.next?.id,
    MaxUploads: limit,
    Uploads: (await store.getMany(uploads, idsOf(page.items))).map((upload) => ({
      ...describeUpload(bucket, upload),
      Key: encode(upload.key),
      Initiated: Math.floor(upload.initiatedAtMs / 1000),
    })),
  };
};
