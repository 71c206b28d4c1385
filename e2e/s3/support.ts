import { readdirSync } from "node:fs";
import { join } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { connect, uniqueName } from "../support/clients.ts";

const QUIET = { debug() {}, info() {}, warn() {}, error() {} };

export const s3Of = (slipway, options) => connect(S3, slipway, { logger: QUIET, ...options });

/** A new bucket, and short ways to use it. They keep working after `slipway` has restarted. */
export async function createBucket(slipway) {
  const Bucket = uniqueName("bucket");
  const clients = new Map();
  const call = (operation, input = {}) => {
    if (!clients.has(slipway.url)) clients.set(slipway.url, s3Of(slipway));
    return clients.get(slipway.url)[operation]({ Bucket, ...input });
  };
  await call("createBucket");
  return {
    Bucket,
    call,
    put: (Key, Body = Key, more = {}) => call("putObject", { Key, Body, ...more }),
    text: async (Key, more = {}) => (await call("getObject", { Key, ...more })).Body.transformToString(),
    keys: async (input) => ((await call("listObjectsV2", input)).Contents ?? []).map(({ Key }) => Key),
  };
}

export const blobFilesOf = ({ dataDir }) =>
  readdirSync(join(dataDir, "blobs"), { recursive: true }).filter((path) => /\/[0-9a-f]{32}$/.test(path));
