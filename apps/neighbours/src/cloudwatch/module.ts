import type { ServiceModule } from "@slipway/service";
import { ALARM_QUEUE } from "./activity.ts";

export const cloudWatch: ServiceModule = {
  name: "cloudwatch",
  signingName: "monitoring",
  targetPrefix: "GraniteServiceVersion20100801",
  pathPrefix: "/service/GraniteServiceVersion20100801/",
  canGoUpstream: true,
  events: { alarm: () => import("./alarms/alarm-event.ts") },
  isNeededAtStart: async ({ store }) => (await store.pendingWakes(ALARM_QUEUE)) > 0,
  api: async () => (await import("@slipway/aws-protocol/cloudwatch")).cloudWatchService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
