import { type Ecs, formatArn, parseArn, type RoleSession, type Scope, scopeOfArn } from "@slipway/aws-protocol";
import { jobIdOfTask, rootIdOf } from "@slipway/batch-state";
import type { Task } from "@slipway/ecs-state";

export const TASKS_PRINCIPAL = "ecs-tasks.amazonaws.com";

/** ECS also takes a role's name. */
export const roleArnFrom = (role: string, scope: Scope) =>
  parseArn(role) ? role : formatArn("iam", scope, `role/${role}`);

/** Nothing if the task has no such role. An array's children and a job's nodes count as that job. */
export function sessionFor(
  task: Task,
  definition: Ecs.TaskDefinition,
  kind: "taskRoleArn" | "executionRoleArn",
): RoleSession | undefined {
  const role = task.overrides?.[kind] || definition[kind];
  if (!role) return undefined;
  const subject = rootIdOf(jobIdOfTask(task) ?? task.id);
  return { roleArn: roleArnFrom(role, scopeOfArn(task.clusterArn)), name: task.id, subject };
}
