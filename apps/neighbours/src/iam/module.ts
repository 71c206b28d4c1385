import type { ServiceModule } from "@slipway/service";

export const iam: ServiceModule = {
  name: "iam",
  signingName: "iam",
  canGoUpstream: true,
  api: async () => (await import("@slipway/aws-protocol/iam")).iamService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
