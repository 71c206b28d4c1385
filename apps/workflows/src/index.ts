import type { AppDefinition } from "@slipway/service";
import { scheduler } from "./scheduler/module.ts";
import { stepFunctions } from "./step-functions/module.ts";

/** What starts jobs and tasks in production. */
export const workflows: AppDefinition = {
  name: "workflows",
  port: 4574,
  services: [stepFunctions, scheduler],
};
