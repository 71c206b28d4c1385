import { textMemberOf } from "@slipway/aws-protocol";
import { roleAt } from "@slipway/iam";
import type { PermissionsOf } from "@slipway/service";

/** Anyone may ask who they are. A role that exists must trust whoever assumes it. */
export const permissionsOf: PermissionsOf = async ({ operation, action, input }, store) => {
  if (operation !== "AssumeRole") return [];
  const resource = textMemberOf(input, "RoleArn") ?? "";
  const role = await roleAt(store, resource);
  const keys = {
    "sts:ExternalId": textMemberOf(input, "ExternalId") ?? [],
    "sts:RoleSessionName": textMemberOf(input, "RoleSessionName") ?? [],
  };
  return [{ action, resource, keys, resourcePolicy: role?.trust, needsResourcePolicy: role !== undefined }];
};
