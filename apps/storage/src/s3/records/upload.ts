import { s3Service } from "@slipway/aws-protocol/s3";
import { type Blob, blobSchema, namesBlobs } from "@slipway/blobs";
import { defineCollection, joinKey, type Reader, sortableNumber, type Transaction } from "@slipway/store";
import { z } from "zod";
import { notFound } from "../errors.ts";
import { type BucketReference, requireBucket } from "./bucket.ts";
import { orderOf } from "./key-order.ts";
import { checksumSchema, descriptionSchema } from "./object.ts";

const uploadSchema = z.object({
  /** Ids sort in the order in which their uploads began. */
  id: z.string(),
  bucket: z.string(),
  key: z.string(),
  initiatedAtMs: z.number(),
  description: descriptionSchema,
  checksum: z
    .object({ algorithm: s3Service.shape("ChecksumAlgorithm"), type: s3Service.shape("ChecksumType") })
    .optional(),
});
export type Upload = z.infer<typeof uploadSchema>;

const partSchema = z.object({
  uploadId: z.string(),
  number: z.number(),
  blob: blobSchema,
  etag: z.string(),
  checksum: checksumSchema.optional(),
  modifiedAtMs: z.number(),
});
export type Part = z.infer<typeof partSchema>;

export const uploadsOf = (bucket: string) => `s3:uploads:${bucket}`;
export const partsOf = (uploadId: string) => `s3:parts:${uploadId}`;
export const partId = (uploadId: string, number: number) => joinKey(uploadId, String(number));

export const uploads = defineCollection<Upload>({
  name: "s3-upload",
  schema: uploadSchema,
  idOf: ({ id }) => id,
  indexes: ({ id, bucket, key }) => [{ index: uploadsOf(bucket), order: orderOf(key, id) }],
});

/** Records of their own, so that parts that arrive together do not contend. */
export const parts = defineCollection<Part>({
  name: "s3-part",
  schema: partSchema,
  idOf: ({ uploadId, number }) => partId(uploadId, number),
  indexes: ({ uploadId, number, blob }) => [
    { index: partsOf(uploadId), order: sortableNumber(number) },
    ...namesBlobs([blob]),
  ],
});

export interface UploadReference extends BucketReference {
  Key: string;
  UploadId: string;
}

export async function requireUpload(reader: Reader, reference: UploadReference) {
  const { Key, UploadId } = reference;
  const [bucket, upload] = await Promise.all([requireBucket(reader, reference), reader.get(uploads, UploadId)]);
  if (upload?.bucket === bucket.name && upload.key === Key) return { bucket, upload };
  const message =
    "The specified upload does not exist. The upload ID may be invalid, or the upload may have been aborted or completed.";
  throw notFound("NoSuchUpload", message, { UploadId });
}

/** Deletes the upload and its parts, and gives the parts. One that arrives meanwhile has the transaction run again. */
export async function endUpload(tx: Transaction, upload: Upload): Promise<Part[]> {
  await tx.guardedSize(partsOf(upload.id));
  const all = await tx.all(parts, partsOf(upload.id));
  for (const part of all) tx.delete(parts, part);
  tx.delete(uploads, upload);
  return all;
}

export const blobsOfParts = (list: Part[]): Blob[] => list.map(({ blob }) => blob);
