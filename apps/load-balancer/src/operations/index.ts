export * from "./attributes.ts";
export * from "./balancers.ts";
export * from "./listeners.ts";
export * from "./rules.ts";
export * from "./tags.ts";
export * from "./target-groups.ts";
export * from "./targets.ts";
