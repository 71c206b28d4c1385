import { memberOf, type Permission, parseArn, textMemberOf } from "@slipway/aws-protocol";
import type { PermissionsOf } from "@slipway/service";
import { findSecret } from "./secret.ts";

/** IAM sees a secret's whole ARN, whose last six characters a caller need not know. */
export const permissionsOf: PermissionsOf = async ({ caller, operation, action, input }, store) => {
  async function onSecret(wanted: string, reference: string): Promise<Permission[]> {
    const secret = await findSecret(store, caller.scope, reference, store.nowMs());
    // One that is missing is the call's own failure. Of another account's, a task goes on to try the namesake here.
    if (!secret) return parseArn(reference) ? [] : [{ action: wanted }];
    const keys = Object.fromEntries(
      secret.tags.flatMap(({ Key, Value }) =>
        ["aws", "secretsmanager"].map((prefix) => [`${prefix}:ResourceTag/${Key}`, Value]),
      ),
    );
    return [{ action: wanted, resource: secret.arn, resourcePolicy: secret.policy, keys }];
  }
  if (operation === "CreateSecret") return [{ action }];
  if (operation === "BatchGetSecretValue") {
    const each = [memberOf(input, "SecretIdList") ?? []]
      .flat()
      .map((id) => onSecret("secretsmanager:GetSecretValue", String(id)));
    return [{ action, resource: "*" }, ...(await Promise.all(each)).flat()];
  }
  const reference = textMemberOf(input, "SecretId");
  return reference === undefined ? undefined : onSecret(action, reference);
};
