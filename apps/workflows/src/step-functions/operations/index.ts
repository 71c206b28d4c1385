export * from "./activities.ts";
export * from "./executions.ts";
export * from "./map-runs.ts";
export * from "./start-execution.ts";
export * from "./state-machines.ts";
export * from "./tags.ts";
export * from "./test-state.ts";
export * from "./versions.ts";
