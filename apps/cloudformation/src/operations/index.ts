export * from "./change-sets.ts";
export * from "./describe.ts";
export * from "./stacks.ts";
export * from "./templates.ts";
