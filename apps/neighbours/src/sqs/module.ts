import type { ServiceModule } from "@slipway/service";
import { MOVE_QUEUE } from "./activity.ts";

export const sqs: ServiceModule = {
  name: "sqs",
  signingName: "sqs",
  targetPrefix: "AmazonSQS",
  goesUpstreamByDefault: true,
  // Old messages can wait for the first call, since nobody sees them before it.
  isNeededAtStart: async ({ store }) => (await store.pendingWakes(MOVE_QUEUE)) > 0,
  metrics: { "AWS/SQS": async () => (await import("./queue-metrics.ts")).sampleDepth },
  api: async () => (await import("@slipway/aws-protocol/sqs")).sqsService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  permissions: () => import("./permissions.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
