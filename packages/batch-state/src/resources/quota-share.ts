import type { Batch } from "@slipway/aws-protocol";
import { defineCollection } from "@slipway/store";
import { type Having, recordSchema } from "./record-schema.ts";

const ALWAYS = ["quotaShareName", "quotaShareArn", "jobQueueArn", "state", "tags"] as const;

export type QuotaShare = Having<Batch.DescribeQuotaShareResponse, (typeof ALWAYS)[number]>;

/** By name. */
export const quotaSharesIndex = (queueArn: string) => `quota-shares:${queueArn}`;

export const quotaShares = defineCollection<QuotaShare>({
  name: "quota-share",
  schema: recordSchema("DescribeQuotaShareResponse", ALWAYS),
  idOf: (share) => share.quotaShareArn,
  indexes: ({ jobQueueArn }) => [{ index: quotaSharesIndex(jobQueueArn) }],
});
