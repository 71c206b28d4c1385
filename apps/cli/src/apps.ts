import { batch } from "@slipway/batch";
import { cloudFormation } from "@slipway/cloudformation";
import { ecsRuntime } from "@slipway/ecs-runtime";
import { loadBalancer } from "@slipway/load-balancer";
import { logs } from "@slipway/logs";
import { neighbours } from "@slipway/neighbours";
import type { AppDefinition } from "@slipway/service";
import { storage } from "@slipway/storage";
import { workflows } from "@slipway/workflows";

/**
 * Every app, in the order in which they start, reconcile and reset. ECS is first: tasks come before the jobs that
 * depend on them, and its reset erases the store. CloudFormation is last, since a stack needs all the others.
 */
export const APPS: AppDefinition[] = [
  ecsRuntime,
  batch,
  logs,
  neighbours,
  storage,
  loadBalancer,
  workflows,
  cloudFormation,
];
