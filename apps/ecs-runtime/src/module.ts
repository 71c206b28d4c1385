import type { AppDefinition } from "@slipway/service";

export const ecsRuntime: AppDefinition = {
  name: "ecs-runtime",
  port: 4568,
  urlSetting: "ecsUrl",
  usesDataFolder: true,
  services: [
    {
      name: "ecs-runtime",
      signingName: "ecs",
      targetPrefix: "AmazonEC2ContainerServiceV20141113",
      faultKinds: ["spot", "pull", "placement"],
      events: { task: () => import("./tasks/task-event.ts") },
      metrics: {
        "AWS/ECS": async () => (await import("./service-metrics.ts")).sampleUtilisation,
        "ECS/ContainerInsights": async () => (await import("./service-metrics.ts")).sampleTaskCounts,
      },
      isNeededAtStart: () => true,
      api: async () => (await import("@slipway/aws-protocol/ecs")).ecsService,
      load: () => import("./service.ts"),
      coverage: () => import("./coverage.ts"),
      permissions: () => import("./permissions.ts"),
      resourceTypes: () => import("./resource-types/index.ts"),
    },
  ],
};
