import type { AppDefinition } from "@slipway/service";
import { ecr } from "./ecr/module.ts";
import { s3 } from "./s3/module.ts";

/** The services that hold users' bytes: their records are in Redis, and the bytes in the blob store. */
export const storage: AppDefinition = {
  name: "storage",
  port: 4572,
  services: [s3, ecr],
  upkeep: async (context) => (await import("./blobs.ts")).blobUpkeep(context),
};
