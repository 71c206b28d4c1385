import type { Iam } from "@slipway/aws-protocol";
import { findRole, iamIndexes, type Profile, profiles } from "@slipway/iam";
import type { Reader } from "@slipway/store";
import type { IamOperation } from "../operation.ts";
import {
  changeProfile,
  deleteConflict,
  limitExceeded,
  newEntity,
  noSuchEntity,
  requireProfile,
  requireRole,
} from "./entities.ts";
import { type ListRequest, listEntities, toWireEntity, toWireRole } from "./wire.ts";

async function toWireProfile(reader: Reader, profile: Profile): Promise<Iam.InstanceProfile> {
  const role = profile.roleName ? await findRole(reader, profile.account, profile.roleName) : undefined;
  return {
    ...toWireEntity(profile),
    InstanceProfileName: profile.name,
    InstanceProfileId: profile.id,
    Roles: role ? [toWireRole(role)] : [],
  };
}

async function listProfiles(reader: Reader, index: string, request: ListRequest) {
  const { items, ...page } = await listEntities(reader, profiles, index, request);
  return { ...page, InstanceProfiles: await Promise.all(items.map((profile) => toWireProfile(reader, profile))) };
}

export const createInstanceProfile: IamOperation<"CreateInstanceProfile"> = (input, call) =>
  call.store.transact(async (tx) => {
    const profile = tx.put(profiles, await newEntity(tx, call, "instance-profile", input.InstanceProfileName, input));
    return { InstanceProfile: await toWireProfile(tx, profile) };
  });

export const getInstanceProfile: IamOperation<"GetInstanceProfile"> = async (input, { store, scope }) => ({
  InstanceProfile: await toWireProfile(store, await requireProfile(store, scope, input.InstanceProfileName)),
});

export const listInstanceProfiles: IamOperation<"ListInstanceProfiles"> = (input, { store, scope }) =>
  listProfiles(store, iamIndexes.all(profiles, scope.account), input);

export const listInstanceProfilesForRole: IamOperation<"ListInstanceProfilesForRole"> = async (
  input,
  { store, scope },
) => {
  const { account, name } = await requireRole(store, scope, input.RoleName);
  return listProfiles(store, iamIndexes.profilesOf(account, name), input);
};

export const addRoleToInstanceProfile: IamOperation<"AddRoleToInstanceProfile"> = (input, call) =>
  changeProfile(call, input.InstanceProfileName, async (profile, tx) => {
    const { name } = await requireRole(tx, call.scope, input.RoleName);
    if (profile.roleName) throw limitExceeded("Cannot exceed quota for InstanceSessionsPerInstanceProfile: 1");
    return { ...profile, roleName: name };
  });

export const removeRoleFromInstanceProfile: IamOperation<"RemoveRoleFromInstanceProfile"> = (input, call) =>
  changeProfile(call, input.InstanceProfileName, (profile) => {
    if (profile.roleName?.toLowerCase() === input.RoleName.toLowerCase()) return { ...profile, roleName: undefined };
    throw noSuchEntity(`The role with name ${input.RoleName} is not in the instance profile ${profile.name}.`);
  });

export const deleteInstanceProfile: IamOperation<"DeleteInstanceProfile"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const profile = await requireProfile(tx, scope, input.InstanceProfileName);
    if (profile.roleName) throw deleteConflict("Cannot delete entity, must remove roles from instance profile first.");
    tx.delete(profiles, profile);
    return {};
  });
