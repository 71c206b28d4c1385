// Cloud Map's namespaces and services, which ECS reads too. Instances are Cloud Map's alone.
export * from "./activity.ts";
export * from "./namespace.ts";
export * from "./registry.ts";
