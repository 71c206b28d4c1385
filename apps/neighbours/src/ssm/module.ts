import type { ServiceModule } from "@slipway/service";

export const ssm: ServiceModule = {
  name: "ssm",
  signingName: "ssm",
  targetPrefix: "AmazonSSM",
  canGoUpstream: true,
  api: async () => (await import("@slipway/aws-protocol/ssm")).ssmService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  resourceTypes: () => import("./resource-types.ts"),
};
