import type { ServiceModule } from "@slipway/service";

export const events: ServiceModule = {
  name: "events",
  signingName: "events",
  targetPrefix: "AWSEvents",
  canGoUpstream: true,
  isNeededAtStart: async ({ store }) => (await import("./activity.ts")).hasEventWork(store),
  api: async () => (await import("@slipway/aws-protocol/events")).eventsService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  permissions: () => import("./permissions.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
