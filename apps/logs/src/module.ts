import type { AppDefinition } from "@slipway/service";

export const logs: AppDefinition = {
  name: "logs",
  port: 4569,
  services: [
    {
      name: "logs",
      signingName: "logs",
      targetPrefix: "Logs_20140328",
      // Pruned tasks leave streams to purge, with no call to this service.
      isNeededAtStart: () => true,
      api: async () => (await import("@slipway/aws-protocol/logs")).logsService,
      load: () => import("./service.ts"),
      coverage: () => import("./coverage.ts"),
      permissions: () => import("./permissions.ts"),
      resourceTypes: () => import("./resource-types.ts"),
    },
  ],
};
