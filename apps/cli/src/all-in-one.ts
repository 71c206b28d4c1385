import { fileURLToPath } from "node:url";
import { createGateway } from "@slipway/gateway";
import { ADMIN_PREFIX, type Program } from "@slipway/service";
import { APPS } from "./apps.ts";

/** The gateway and every app, in one process. */
export const allInOne: Program = {
  apps: APPS,
  runs: APPS,
  createGateway,
  sweeper: [process.execPath, fileURLToPath(new URL("./sweep.js", import.meta.url))],
  greeting: (url) =>
    [
      `Slipway is ready at ${url}`,
      `Its web console is at ${url}${ADMIN_PREFIX}`,
      "",
      // Without the second, `slipway reset` would go to the default port, which may be another Slipway's.
      `  export AWS_ENDPOINT_URL=${url} SLIPWAY_ENDPOINT=${url}`,
      "  export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_DEFAULT_REGION=us-east-1 AWS_REGION=us-east-1",
      "",
    ].join("\n"),
};
