import type { ServiceModule } from "@slipway/service";

export const secrets: ServiceModule = {
  name: "secretsmanager",
  signingName: "secretsmanager",
  targetPrefix: "secretsmanager",
  canGoUpstream: true,
  api: async () => (await import("@slipway/aws-protocol/secretsmanager")).secretsManagerService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  permissions: () => import("./permissions.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
