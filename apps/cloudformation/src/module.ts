import type { AppDefinition } from "@slipway/service";
import { UNFINISHED_STACKS } from "./state/unfinished.ts";

export const cloudFormation: AppDefinition = {
  name: "cloudformation",
  port: 4571,
  services: [
    {
      name: "cloudformation",
      signingName: "cloudformation",
      isNeededAtStart: async ({ settings, store }) =>
        settings.init !== undefined || (await store.size(UNFINISHED_STACKS)) > 0,
      api: async () => (await import("@slipway/aws-protocol/cloudformation")).cloudFormationService,
      load: () => import("./service.ts"),
      coverage: () => import("./coverage.ts"),
      resourceTypes: () => import("./cdk/resource-types.ts"),
    },
  ],
};
