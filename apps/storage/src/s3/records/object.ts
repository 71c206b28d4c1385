import { s3Service } from "@slipway/aws-protocol/s3";
import { blobSchema, namesBlobs } from "@slipway/blobs";
import { defineCollection, type IndexEntry, joinKey, sortableNumber } from "@slipway/store";
import { z } from "zod";
import { orderOf } from "./key-order.ts";

const { shape } = s3Service;

/** The id of a version that was written while versioning was off. */
export const NULL_VERSION = "null";

export const checksumSchema = z.object({
  algorithm: shape("ChecksumAlgorithm"),
  type: shape("ChecksumType"),
  value: z.string(),
});
export type Checksum = z.infer<typeof checksumSchema>;

const contentSchema = z.object({
  blobs: z.array(blobSchema),
  /** With its quotes. */
  etag: z.string(),
  checksum: checksumSchema.optional(),
  /** Of a multipart upload, with one part for each blob. */
  upload: z
    .object({ id: z.string(), parts: z.array(z.object({ number: z.number(), checksum: checksumSchema.optional() })) })
    .optional(),
});
export type Content = z.infer<typeof contentSchema>;

const text = z.string();

/** What a writer says of an object. `headers` are given back to a reader under the same names. */
export const descriptionSchema = z.object({
  headers: z
    .object({
      CacheControl: text,
      ContentDisposition: text,
      ContentEncoding: text,
      ContentLanguage: text,
      ContentType: text,
      Expires: text,
      Metadata: s3Service.map("Metadata"),
      WebsiteRedirectLocation: text,
      StorageClass: shape("StorageClass"),
    })
    .partial(),
  encryption: z
    .object({ ServerSideEncryption: shape("ServerSideEncryption"), SSEKMSKeyId: text, BucketKeyEnabled: z.boolean() })
    .partial(),
  tags: z.array(shape("Tag")).optional(),
  grants: z.array(shape("Grant")).optional(),
});
export type Description = z.infer<typeof descriptionSchema>;

const markerSchema = z.object({
  bucket: z.string(),
  key: z.string(),
  versionId: z.string(),
  /** Rises with each write to the key. */
  sequence: z.number(),
  modifiedAtMs: z.number(),
});
const objectSchema = markerSchema.extend({ content: contentSchema, description: descriptionSchema });
const versionSchema = z.union([objectSchema, markerSchema.extend({ content: z.undefined().optional() })]);

export type StoredObject = z.infer<typeof objectSchema>;
/** One without content is a delete marker. */
export type Version = z.infer<typeof versionSchema>;

/** The keys whose current version is no delete marker. */
export const keysOf = (bucket: string) => `s3:keys:${bucket}`;
/** Every version, the newest of each key first. Its ranks are that of its sequence, and its id. */
export const versionsOf = (bucket: string) => `s3:versions:${bucket}`;

export const rankOf = (sequence: number) => sortableNumber(Number.MAX_SAFE_INTEGER - sequence);

const indexesOf = ({ bucket, key, sequence, versionId, content }: Version): IndexEntry[] => [
  { index: versionsOf(bucket), order: orderOf(key, rankOf(sequence), versionId) },
  ...namesBlobs(content?.blobs ?? []),
];

/** Each key's newest version. Whatever adds a version changes this record, so writers of one key take turns. */
export const currentVersions = defineCollection<Version>({
  name: "s3-object",
  schema: versionSchema,
  idOf: ({ bucket, key }) => joinKey(bucket, key),
  indexes: (version) => [
    ...indexesOf(version),
    ...(version.content ? [{ index: keysOf(version.bucket), order: orderOf(version.key) }] : []),
  ],
});

export const noncurrentVersions = defineCollection<Version>({
  name: "s3-version",
  schema: versionSchema,
  idOf: ({ bucket, key, versionId }) => joinKey(bucket, key, versionId),
  indexes: indexesOf,
});

/** In seconds. S3 keeps no finer time, and a header could not give one. */
export const lastModifiedOf = ({ modifiedAtMs }: { modifiedAtMs: number }) => Math.floor(modifiedAtMs / 1000);
