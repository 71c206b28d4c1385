import type { ServiceModule } from "@slipway/service";
import { CLEANUP_QUEUE } from "./activity.ts";

export const ecr: ServiceModule = {
  name: "ecr",
  signingName: "ecr",
  targetPrefix: "AmazonEC2ContainerRegistry_V20150921",
  // No bucket has a name of two characters.
  streamedPrefix: "/v2/",
  canGoUpstream: true,
  isNeededAtStart: async ({ store }) => (await store.pendingWakes(CLEANUP_QUEUE)) > 0,
  api: async () => (await import("@slipway/aws-protocol/ecr")).ecrService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
