export * from "./deployments.ts";
export type { ServiceTask } from "./observe-tasks.ts";
export * from "./plan-service.ts";
export * from "./service.ts";
export * from "./service-collection.ts";
