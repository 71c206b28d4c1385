import { hasBalancing } from "@slipway/balancer-state/activity";
import type { AppDefinition } from "@slipway/service";

const loadSampler = async () => (await import("./metrics.ts")).sampleTraffic;

export const loadBalancer: AppDefinition = {
  name: "load-balancer",
  port: 4573,
  services: [
    {
      name: "load-balancer",
      signingName: "elasticloadbalancing",
      canGoUpstream: true,
      metrics: { "AWS/ApplicationELB": loadSampler, "AWS/NetworkELB": loadSampler },
      isNeededAtStart: ({ store }) => hasBalancing(store),
      api: async () => (await import("@slipway/aws-protocol/elbv2")).elbService,
      load: () => import("./service.ts"),
      coverage: () => import("./coverage.ts"),
      resourceTypes: () => import("./resource-types.ts"),
    },
  ],
};
