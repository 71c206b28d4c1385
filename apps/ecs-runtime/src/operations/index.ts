export * from "./clusters.ts";
export * from "./container-instances.ts";
export * from "./run-task.ts";
export * from "./services.ts";
export * from "./start-task.ts";
export * from "./tags.ts";
export * from "./task-definitions.ts";
export * from "./tasks.ts";
