import { findRole, roles } from "@slipway/iam";
import type { IamOperation } from "../operation.ts";
import { invalidInput, newEntity, noSuchEntity, requireRole } from "./entities.ts";
import { linkedRoleName } from "./linked-role-name.ts";
import { toWireRole } from "./wire.ts";

export const createServiceLinkedRole: IamOperation<"CreateServiceLinkedRole"> = (input, call) =>
  call.store.transact(async (tx) => {
    const { AWSServiceName: Service, CustomSuffix } = input;
    const name = linkedRoleName(Service, CustomSuffix);
    if (await findRole(tx, call.scope.account, name)) {
      throw invalidInput(`Service role name ${name} has been taken in this account, please try a different suffix.`);
    }
    const Statement = [{ Effect: "Allow", Principal: { Service }, Action: "sts:AssumeRole" }];
    const role = tx.put(roles, {
      ...(await newEntity(tx, call, "role", name, { Path: `/aws-service-role/${Service}/` })),
      trust: JSON.stringify({ Version: "2012-10-17", Statement }),
      description: input.Description,
      maxSessionSeconds: 3600,
      inlinePolicies: [],
      policyArns: [],
    });
    return { Role: toWireRole(role) };
  });

export const deleteServiceLinkedRole: IamOperation<"DeleteServiceLinkedRole"> = ({ RoleName }, { store, scope }) =>
  store.transact(async (tx) => {
    const role = await requireRole(tx, scope, RoleName);
    if (!role.path.startsWith("/aws-service-role/")) throw invalidInput(`${role.name} is not a service-linked role.`);
    tx.delete(roles, role);
    return { DeletionTaskId: `task${role.path}${role.name}/${role.id}` };
  });

/** A deletion is over when its call returns, so the task's id only has to name a role that is gone. */
export const getServiceLinkedRoleDeletionStatus: IamOperation<"GetServiceLinkedRoleDeletionStatus"> = async (
  { DeletionTaskId },
  { store, scope },
) => {
  const [, name, id] = /^task\/aws-service-role\/[^/]+\/([^/]+)\/(\w+)$/.exec(DeletionTaskId) ?? [];
  if (name && (await findRole(store, scope.account, name))?.id !== id) return { Status: "SUCCEEDED" };
  throw noSuchEntity(`The deletion task ${DeletionTaskId} cannot be found.`);
};
