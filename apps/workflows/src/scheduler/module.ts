import type { ServiceModule } from "@slipway/service";
import { INVOCATION_QUEUE, TICK_QUEUE } from "./activity.ts";

export const scheduler: ServiceModule = {
  name: "scheduler",
  signingName: "scheduler",
  pathPrefix: "/schedule",
  isNeededAtStart: async ({ store }) =>
    (await store.pendingWakes(TICK_QUEUE)) + (await store.pendingWakes(INVOCATION_QUEUE)) > 0,
  api: async () => (await import("@slipway/aws-protocol/scheduler")).schedulerService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
