import { ALL_REGISTRIES } from "@slipway/discovery-state/activity";
import type { ServiceModule } from "@slipway/service";

export const cloudMap: ServiceModule = {
  name: "cloud-map",
  signingName: "servicediscovery",
  targetPrefix: "Route53AutoNaming_v20170314",
  isNeededAtStart: async ({ store }) => (await store.size(ALL_REGISTRIES)) > 0,
  api: async () => (await import("@slipway/aws-protocol/servicediscovery")).cloudMapService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
