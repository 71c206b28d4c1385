export { expiredTasks } from "./expired-tasks.ts";
export type { Finding } from "./finding.ts";
export { FindingCounts } from "./finding-counts.ts";
export { readRepairs } from "./history.ts";
export { JobReconciler } from "./job-reconciler.ts";
export { Pruner } from "./pruner.ts";
export { taskArnsById } from "./task-arns.ts";
export { adoptTasks, checkContainers, checkRuntime, checkUnused, lookUntilStopped, type TaskRepair } from "./tasks.ts";
