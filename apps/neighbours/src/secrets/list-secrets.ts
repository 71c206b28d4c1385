import { AwsError, pageOfIndex, type SecretsManager } from "@slipway/aws-protocol";
import { secretsManagerService } from "@slipway/aws-protocol/secretsmanager";
import type { SecretsOperation } from "../operation.ts";
import {
  badToken,
  invalidParameter,
  isGone,
  type Secret,
  secrets,
  secretsIn,
  stagesByVersion,
  toWireSecret,
} from "./secret.ts";
import { getSecretValue } from "./values.ts";

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function matches({ name, description = "", tags }: Secret, key: SecretsManager.Filter["Key"], wanted: string): boolean {
  switch (key) {
    case "name":
      return name.startsWith(wanted);
    case "description":
      return description.toLowerCase().startsWith(wanted.toLowerCase());
    case "tag-key":
      return tags.some(({ Key }) => Key.startsWith(wanted));
    case "tag-value":
      return tags.some(({ Value }) => Value.startsWith(wanted));
    case "primary-region":
    case "owning-service":
      return false;
    default: {
      const words = [name, description, ...tags.flatMap(({ Key, Value }) => [Key, Value])].flatMap(wordsOf);
      return wordsOf(wanted).every((start) => words.some((word) => word.startsWith(start)));
    }
  }
}

/** One of the plain values must match, and none of those that begin with `!`. */
function passes(secret: Secret, { Key, Values = [] }: SecretsManager.Filter): boolean {
  const plain = Values.filter((value) => !value.startsWith("!"));
  if (Values.some((value) => value.startsWith("!") && matches(secret, Key, value.slice(1)))) return false;
  return plain.length === 0 || plain.some((value) => matches(secret, Key, value));
}

export const listSecrets: SecretsOperation<"ListSecrets"> = async (input, { store, scope }) => {
  const { SortBy = "created-date", Filters = [] } = input;
  if (SortBy === "last-accessed-date")
    throw secretsManagerService.notBuilt("Slipway does not record when a secret is read.");
  const { items, nextToken } = await pageOfIndex(store, secrets, secretsIn(scope, SortBy), {
    limit: input.MaxResults ?? 100,
    token: input.NextToken,
    refuse: badToken,
    reverse: input.SortOrder === "desc",
    where: (secret) =>
      (input.IncludePlannedDeletion ? !isGone(secret, store.nowMs()) : !secret.deletion) &&
      Filters.every((filter) => passes(secret, filter)),
  });
  return {
    SecretList: items.map((secret) => ({ ...toWireSecret(secret), SecretVersionsToStages: stagesByVersion(secret) })),
    NextToken: nextToken,
  };
};

export const batchGetSecretValue: SecretsOperation<"BatchGetSecretValue"> = async (input, context) => {
  const { SecretIdList, Filters, MaxResults = 20, NextToken } = input;
  if (!SecretIdList === !Filters)
    throw invalidParameter("Either 'SecretIdList' or 'Filters' must be provided, but not both.");
  const listed = Filters && (await listSecrets({ Filters, MaxResults, NextToken }, context));
  const values: SecretsManager.SecretValueEntry[] = [];
  const errors: SecretsManager.APIErrorType[] = [];
  for (const SecretId of SecretIdList ?? listed?.SecretList?.flatMap(({ ARN }) => ARN ?? []) ?? []) {
    try {
      values.push(await getSecretValue({ SecretId }, context));
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      errors.push({ SecretId, ErrorCode: error.code, Message: error.message });
    }
  }
  return { SecretValues: values, Errors: errors, NextToken: listed?.NextToken };
};
