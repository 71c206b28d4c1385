import type { ServiceModule } from "@slipway/service";
import { hasExecutionWork } from "./queues.ts";

export const stepFunctions: ServiceModule = {
  name: "states",
  signingName: "states",
  targetPrefix: "AWSStepFunctions",
  isNeededAtStart: ({ store }) => hasExecutionWork(store),
  api: async () => (await import("@slipway/aws-protocol/stepfunctions")).stepFunctionsService,
  load: () => import("./service.ts"),
  coverage: () => import("./coverage.ts"),
  resourceTypes: () => import("./resource-types.ts"),
  events: { execution: () => import("./status-event.ts") },
};
