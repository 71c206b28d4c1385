import { memberOf, textMemberOf } from "@slipway/aws-protocol";
import { passRole, permissionsOn, usualPermissions } from "@slipway/iam";
import type { PermissionsOf } from "@slipway/service";
import { clusterArnFrom } from "./clusters/find-cluster.ts";
import { findRevision } from "./task-definitions/find-revision.ts";
import { roleArnFrom, TASKS_PRINCIPAL } from "./tasks/task-roles.ts";

const LAUNCHES = ["RunTask", "StartTask"];

export const permissionsOf: PermissionsOf = async (access, store) => {
  const { caller, operation, action, input } = access;
  const keys = { "ecs:cluster": clusterArnFrom(caller.scope, textMemberOf(input, "cluster")) };
  if (!LAUNCHES.includes(operation)) return usualPermissions(access).map((need) => ({ ...need, keys }));

  // IAM sees the revision that will run, and the roles that it will have.
  const { definition } = (await findRevision(store, caller.scope, textMemberOf(input, "taskDefinition") ?? "")) ?? {};
  if (!definition?.taskDefinitionArn) return [];
  const roles = (["taskRoleArn", "executionRoleArn"] as const).flatMap(
    (member) => textMemberOf(memberOf(input, "overrides"), member) ?? definition[member] ?? [],
  );
  return [
    ...permissionsOn(action, [definition.taskDefinitionArn]).map((need) => ({ ...need, keys })),
    ...roles.map((role) => passRole(roleArnFrom(role, caller.scope), TASKS_PRINCIPAL)),
  ];
};
