import type { AppDefinition } from "@slipway/service";

export const batch: AppDefinition = {
  name: "batch",
  port: 4567,
  services: [
    {
      name: "batch",
      signingName: "batch",
      pathPrefix: "/v1/",
      faultKinds: ["capacity"],
      events: { job: () => import("./jobs/job-event.ts") },
      isNeededAtStart: () => true,
      api: async () => (await import("@slipway/aws-protocol/batch")).batchService,
      load: () => import("./service.ts"),
      coverage: () => import("./coverage.ts"),
      resourceTypes: () => import("./resource-types.ts"),
    },
  ],
};
