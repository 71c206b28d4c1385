import type { AppDefinition } from "@slipway/service";

/** What starts jobs and tasks in production. */
export const workflows: AppDefinition = {
  name: "workflows",
  port: 4574,
  services: [],
};
