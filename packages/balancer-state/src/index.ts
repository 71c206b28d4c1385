export * from "./activity.ts";
export * from "./balancer.ts";
export * from "./forwarding.ts";
export * from "./target.ts";
export * from "./target-group.ts";
export * from "./traffic.ts";
