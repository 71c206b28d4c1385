import { hasBalancing } from "@slipway/balancer-state/activity";
import type { AppDefinition } from "@slipway/service";

export const loadBalancer: AppDefinition = {
  name: "load-balancer",
  port: 4573,
  services: [
    {
      name: "load-balancer",
      signingName: "elasticloadbalancing",
      canGoUpstream: true,
      isNeededAtStart: ({ store }) => hasBalancing(store),
      api: async () => (await import("@slipway/aws-protocol/elbv2")).elbService,
      load: () => import("./service.ts"),
      coverage: () => import("./coverage.ts"),
      resourceTypes: () => import("./resource-types.ts"),
    },
  ],
};
