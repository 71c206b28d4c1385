import { pageOfList } from "@slipway/aws-protocol";
import { sortableNumber } from "@slipway/store";
import type { SecretsOperation } from "../operation.ts";
import {
  badToken,
  changeSecret,
  identityOf,
  invalidParameter,
  invalidRequest,
  notFound,
  refuseDeleted,
  requireSecret,
  secretValues,
  valueId,
} from "./secret.ts";
import { addVersion, CURRENT, holderOf, moveStage } from "./versions.ts";

export const getSecretValue: SecretsOperation<"GetSecretValue"> = async (input, { store, scope }) => {
  const secret = refuseDeleted(await requireSecret(store, scope, input.SecretId, store.nowMs()));
  const { VersionId, VersionStage = VersionId ? undefined : CURRENT } = input;
  const version = secret.versions.find(
    ({ id, stages }) => (!VersionId || id === VersionId) && (!VersionStage || stages.includes(VersionStage)),
  );
  const value = version && (await store.get(secretValues, valueId(secret.arn, version.id)));
  if (!version && VersionStage && secret.versions.some(({ id }) => id === VersionId)) {
    throw invalidRequest("You provided a VersionStage that is not associated to the provided VersionId.");
  }
  if (!version || !value) {
    const wanted = VersionId ? `VersionId: ${VersionId}` : `staging label: ${VersionStage}`;
    throw notFound(`Secrets Manager can't find the specified secret value for ${wanted}`);
  }
  return {
    ...identityOf(secret),
    VersionId: version.id,
    VersionStages: version.stages,
    CreatedDate: version.createdAtMs / 1000,
    SecretString: value.text,
    SecretBinary: value.binary,
  };
};

export const putSecretValue: SecretsOperation<"PutSecretValue"> = async (input, context) => {
  const versionId = input.ClientRequestToken ?? context.store.newId();
  const secret = await changeSecret(context, input.SecretId, (before, tx) =>
    addVersion(tx, before, versionId, input, input.VersionStages),
  );
  const version = secret.versions.find(({ id }) => id === versionId);
  return { ...identityOf(secret), VersionId: versionId, VersionStages: version?.stages };
};

export const updateSecretVersionStage: SecretsOperation<"UpdateSecretVersionStage"> = async (input, context) => {
  const { VersionStage: stage, RemoveFromVersionId: fromId, MoveToVersionId: toId } = input;
  const changed = await changeSecret(context, input.SecretId, (secret) => {
    const holder = holderOf(secret, stage)?.id;
    if (toId && !secret.versions.some(({ id }) => id === toId)) throw notFound(`The secret has no version ${toId}.`);
    if (!toId && stage === CURRENT)
      throw invalidParameter(`You can only move the staging label ${CURRENT} to another version.`);
    if (fromId !== holder && (fromId || toId !== holder)) {
      throw invalidParameter(
        holder
          ? `The staging label ${stage} is currently attached to version ${holder}, so you must explicitly reference that version in RemoveFromVersionId.`
          : `The staging label ${stage} is not attached to version ${fromId}.`,
      );
    }
    return moveStage(secret, stage, toId);
  });
  return identityOf(changed);
};

export const listSecretVersionIds: SecretsOperation<"ListSecretVersionIds"> = async (input, { store, scope }) => {
  const secret = await requireSecret(store, scope, input.SecretId, store.nowMs());
  const { items, nextToken } = pageOfList(
    secret.versions.filter(({ stages }) => input.IncludeDeprecated || stages.length > 0),
    ({ id, createdAtMs }) => sortableNumber(createdAtMs) + id,
    { limit: input.MaxResults ?? 100, token: input.NextToken, refuse: badToken },
  );
  return {
    ...identityOf(secret),
    Versions: items.map(({ id, stages, createdAtMs }) => ({
      VersionId: id,
      VersionStages: stages,
      CreatedDate: createdAtMs / 1000,
    })),
    NextToken: nextToken,
  };
};
