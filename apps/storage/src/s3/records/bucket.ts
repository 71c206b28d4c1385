import { formatArn, type Scope } from "@slipway/aws-protocol";
import { s3Service } from "@slipway/aws-protocol/s3";
import { defineCollection, type Reader, type Store } from "@slipway/store";
import { z } from "zod";
import { accessDenied, notFound } from "../errors.ts";

const { shape } = s3Service;

/** It takes no location constraint, and lets an owner create a bucket again. */
export const FIRST_REGION = "us-east-1";
/** What a new bucket has. */
export const BLOCK_PUBLIC_ACCESS = {
  BlockPublicAcls: true,
  IgnorePublicAcls: true,
  BlockPublicPolicy: true,
  RestrictPublicBuckets: true,
};

const settingsSchema = z
  .object({
    versioning: shape("BucketVersioningStatus"),
    notifications: shape("NotificationConfiguration"),
    tags: z.array(shape("Tag")),
    grants: z.array(shape("Grant")),
    policy: z.string(),
    ownership: shape("OwnershipControls"),
    publicAccessBlock: shape("PublicAccessBlockConfiguration"),
    encryption: shape("ServerSideEncryptionConfiguration"),
    lifecycle: shape("GetBucketLifecycleConfigurationOutput"),
    cors: shape("CORSConfiguration"),
    website: shape("WebsiteConfiguration"),
    logging: shape("BucketLoggingStatus"),
    replication: shape("ReplicationConfiguration"),
    accelerate: shape("AccelerateConfiguration"),
    requestPayment: shape("RequestPaymentConfiguration"),
    abac: shape("AbacStatus"),
    analytics: z.array(shape("AnalyticsConfiguration")),
    intelligentTiering: z.array(shape("IntelligentTieringConfiguration")),
    inventory: z.array(shape("InventoryConfiguration")),
    metrics: z.array(shape("MetricsConfiguration")),
  })
  .partial();
export type BucketSettings = z.infer<typeof settingsSchema>;

const bucketSchema = settingsSchema.extend({
  name: z.string(),
  account: z.string(),
  region: z.string(),
  createdAtMs: z.number(),
});
export type Bucket = z.infer<typeof bucketSchema>;

export const bucketsOf = (account: string) => `s3:buckets:${account}`;

/** As on AWS, all accounts and regions share one set of names, so a URL alone finds an object. */
export const buckets = defineCollection<Bucket>({
  name: "s3-bucket",
  schema: bucketSchema,
  idOf: ({ name }) => name,
  isReadOften: true,
  indexes: ({ account, name }) => [{ index: bucketsOf(account), order: name }],
});

/** It has the region's partition, but neither the region nor the account. */
export const bucketArn = ({ name, region }: Pick<Scope, "region"> & { name: string }) =>
  formatArn("s3", { account: "", region }, name).replace(`:s3:${region}:`, ":s3::");

export interface BucketReference {
  Bucket: string;
  ExpectedBucketOwner?: string;
}

export async function requireBucket(reader: Reader, { Bucket, ExpectedBucketOwner }: BucketReference): Promise<Bucket> {
  const bucket = await reader.get(buckets, Bucket);
  if (!bucket) throw notFound("NoSuchBucket", "The specified bucket does not exist", { BucketName: Bucket });
  if (ExpectedBucketOwner && ExpectedBucketOwner !== bucket.account) throw accessDenied("Access Denied");
  return bucket;
}

/** Gives the empty output that most such operations have. */
export function changeSettings(
  store: Store,
  reference: BucketReference,
  change: (bucket: Bucket) => BucketSettings,
): Promise<Record<string, never>> {
  return store.transact(async (tx) => {
    const bucket = await requireBucket(tx, reference);
    tx.put(buckets, { ...bucket, ...change(bucket) });
    return {};
  });
}
