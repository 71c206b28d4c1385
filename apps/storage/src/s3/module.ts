import { namesBucket } from "@slipway/aws-protocol";
import type { ServiceModule } from "@slipway/service";
import { EVENT_KIND, NOTIFICATION_QUEUE } from "./notifications/names.ts";

export const s3: ServiceModule = {
  name: "s3",
  signingName: "s3",
  claims: namesBucket,
  goesUpstreamByDefault: true,
  isNeededAtStart: async ({ store }) => (await store.pendingWakes(NOTIFICATION_QUEUE)) > 0,
  api: async () => (await import("@slipway/aws-protocol/s3")).s3Service,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  permissions: () => import("./permissions.ts"),
  resourceTypes: () => import("./resource-types/index.ts"),
  events: { [EVENT_KIND]: () => import("./notifications/bus-event.ts") },
};
