import type { ServiceModule } from "@slipway/service";

export const sts: ServiceModule = {
  name: "sts",
  signingName: "sts",
  canGoUpstream: true,
  api: async () => (await import("@slipway/aws-protocol/sts")).stsService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  permissions: () => import("./permissions.ts"),
};
