import type { ServiceModule } from "@slipway/service";
import { ALL_TARGETS } from "./activity.ts";

export const scaling: ServiceModule = {
  name: "scaling",
  signingName: "application-autoscaling",
  targetPrefix: "AnyScaleFrontendService",
  canGoUpstream: true,
  isNeededAtStart: async ({ store }) => (await store.size(ALL_TARGETS)) > 0,
  api: async () => (await import("@slipway/aws-protocol/application-autoscaling")).autoScalingService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
