import type { ServiceModule } from "@slipway/service";

export const ec2: ServiceModule = {
  name: "ec2",
  signingName: "ec2",
  canGoUpstream: true,
  api: async () => (await import("@slipway/aws-protocol/ec2")).ec2Service,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  resourceTypes: () => import("./resource-types/index.ts"),
};
