import { formatArn, refusal } from "@slipway/aws-protocol";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import type { SecretsOperation } from "../operation.ts";
import { addTags } from "../tags.ts";
import {
  changeSecret,
  checkName,
  findSecret,
  identityOf,
  invalidParameter,
  invalidRequest,
  isGone,
  requireSecret,
  type Secret,
  secretId,
  secrets,
  stagesByVersion,
  toWireSecret,
} from "./secret.ts";
import { addVersion, deleteValues, hasValue, holdsValue } from "./versions.ts";

const DAY_MS = 86_400_000;

function refuseExternal(type: string | undefined): void {
  if (type) throw secretsManagerService.notBuilt("Slipway does not support managed external secrets.");
}

export const createSecret: SecretsOperation<"CreateSecret"> = async (input, { store, scope }) => {
  const { Name: name, ClientRequestToken: versionId = store.newId() } = input;
  checkName(name);
  if (input.AddReplicaRegions) throw secretsManagerService.notBuilt("Slipway does not replicate secrets.");
  refuseExternal(input.Type);
  const tags = addTags([], input.Tags, invalidParameter);
  const arn = formatArn("secretsmanager", scope, `secret:${name}-${store.newId().slice(0, 6)}`);
  const created = await store.transact(async (tx) => {
    const before = await tx.get(secrets, secretId({ scope, name }));
    if (before && !isGone(before, tx.nowMs)) {
      if (before.deletion) {
        throw invalidRequest(
          "You can't create this secret because a secret with this name is already scheduled for deletion.",
        );
      }
      if (await holdsValue(tx, before, versionId, input)) return before;
      throw refusal("ResourceExistsException")(`The operation failed because the secret ${name} already exists.`);
    }
    if (before) await deleteValues(tx, before);
    const secret: Secret = {
      scope,
      name,
      arn,
      description: input.Description || undefined,
      kmsKeyId: input.KmsKeyId || undefined,
      tags,
      versions: [],
      createdAtMs: tx.nowMs,
      changedAtMs: tx.nowMs,
    };
    return tx.put(secrets, hasValue(input) ? await addVersion(tx, secret, versionId, input) : secret);
  });
  return { ...identityOf(created), VersionId: hasValue(input) ? versionId : undefined };
};

export const describeSecret: SecretsOperation<"DescribeSecret"> = async ({ SecretId }, { store, scope }) => {
  const secret = await requireSecret(store, scope, SecretId, store.nowMs());
  return {
    ...toWireSecret(secret),
    VersionIdsToStages: secret.versions.length > 0 ? stagesByVersion(secret) : undefined,
  };
};

export const updateSecret: SecretsOperation<"UpdateSecret"> = async (input, context) => {
  refuseExternal(input.Type);
  const versionId = hasValue(input) ? (input.ClientRequestToken ?? context.store.newId()) : undefined;
  const updated = await changeSecret(context, input.SecretId, async (secret, tx) => ({
    ...(versionId ? await addVersion(tx, secret, versionId, input) : secret),
    description: (input.Description ?? secret.description) || undefined,
    kmsKeyId: (input.KmsKeyId ?? secret.kmsKeyId) || undefined,
  }));
  return { ...identityOf(updated), VersionId: versionId };
};

export const deleteSecret: SecretsOperation<"DeleteSecret"> = async (input, { store, scope }) => {
  const { SecretId, ForceDeleteWithoutRecovery: force, RecoveryWindowInDays: days = 30 } = input;
  if (force && input.RecoveryWindowInDays !== undefined) {
    throw invalidParameter("You can't use ForceDeleteWithoutRecovery in conjunction with RecoveryWindowInDays.");
  }
  if (days < 7 || days > 30)
    throw invalidParameter("The RecoveryWindowInDays value must be between 7 and 30 days (inclusive).");
  return store.transact(async (tx) => {
    if (!force) {
      const secret = await requireSecret(tx, scope, SecretId, tx.nowMs);
      const deletion = secret.deletion ?? { requestedAtMs: tx.nowMs, dueAtMs: tx.nowMs + days * DAY_MS };
      tx.put(secrets, { ...secret, deletion });
      return { ...identityOf(secret), DeletionDate: deletion.dueAtMs / 1000 };
    }
    // As on AWS, forcing the deletion of a secret that is not there is no error.
    const secret = await findSecret(tx, scope, SecretId, tx.nowMs);
    if (secret) {
      await deleteValues(tx, secret);
      tx.delete(secrets, secret);
    }
    return { ...(secret ? identityOf(secret) : { Name: SecretId }), DeletionDate: tx.nowMs / 1000 };
  });
};

export const restoreSecret: SecretsOperation<"RestoreSecret"> = ({ SecretId }, { store, scope }) =>
  store.transact(async (tx) => {
    const secret = await requireSecret(tx, scope, SecretId, tx.nowMs);
    return identityOf(tx.put(secrets, { ...secret, deletion: undefined }));
  });
