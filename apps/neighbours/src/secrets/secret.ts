import { nameFromReference, parseArn, refusal, type Scope, type SecretsManager, scopeKey } from "@slipway/aws-protocol";
import { defineCollection, joinKey, type Reader, type Store, sortableNumber, type Transaction } from "@slipway/store";
import { z } from "zod";
import { scopeSchema } from "../scope-schema.ts";
import { tagsSchema } from "../tags.ts";

export const invalidParameter = refusal("InvalidParameterException");
export const invalidRequest = refusal("InvalidRequestException");
export const notFound = refusal("ResourceNotFoundException");
export const badToken = refusal("InvalidNextTokenException");

const secretSchema = z.object({
  scope: scopeSchema,
  name: z.string(),
  arn: z.string(),
  description: z.string().optional(),
  kmsKeyId: z.string().optional(),
  policy: z.string().optional(),
  tags: tagsSchema,
  /** AWS leaves `Tags` out of its answers until there have been some. */
  hadTags: z.boolean().optional(),
  /** Oldest first. Their values are records of their own. */
  versions: z.array(z.object({ id: z.string(), stages: z.array(z.string()), createdAtMs: z.number() })),
  createdAtMs: z.number(),
  changedAtMs: z.number(),
  deletion: z.object({ requestedAtMs: z.number(), dueAtMs: z.number() }).optional(),
});
export type Secret = z.infer<typeof secretSchema>;

export const secretsIn = (scope: Scope, sortBy: SecretsManager.SortByType) =>
  joinKey("secrets", scopeKey(scope), sortBy);
export const secretId = ({ scope, name }: Pick<Secret, "scope" | "name">) => joinKey(scopeKey(scope), name);

export const secrets = defineCollection<Secret>({
  name: "secret",
  schema: secretSchema,
  idOf: secretId,
  indexes: ({ scope, name, createdAtMs, changedAtMs }) => [
    { index: secretsIn(scope, "name"), order: name },
    { index: secretsIn(scope, "created-date"), order: sortableNumber(createdAtMs) },
    { index: secretsIn(scope, "last-changed-date"), order: sortableNumber(changedAtMs) },
  ],
});

export const valueId = (arn: string, versionId: string) => joinKey(arn, versionId);

export const secretValues = defineCollection({
  name: "secret-value",
  schema: z.object({
    arn: z.string(),
    versionId: z.string(),
    text: z.string().optional(),
    binary: z.string().optional(),
  }),
  idOf: ({ arn, versionId }) => valueId(arn, versionId),
});

/** Past its recovery window. The record goes when its name is used again. */
export const isGone = ({ deletion }: Secret, nowMs: number) => deletion !== undefined && deletion.dueAtMs <= nowMs;

export function checkName(name: string): void {
  if (/^[\w/+=.@!-]+$/.test(name)) return;
  throw refusal("ValidationException")(
    "Invalid name. Must be a valid name containing alphanumeric characters, or any of the following: -/_+=.@!",
  );
}

/** By name, by ARN, or by an ARN without its six random characters. */
export async function findSecret(
  reader: Reader,
  scope: Scope,
  reference: string,
  nowMs: number,
): Promise<Secret | undefined> {
  if (!parseArn(reference)) checkName(reference);
  const name = nameFromReference(reference, "secretsmanager", scope, "secret:");
  if (name === undefined) return undefined;
  const named = (wanted: string) => reader.get(secrets, secretId({ scope, name: wanted }));
  const byFullArn = name === reference ? undefined : await named(name.replace(/-\w{6}$/, ""));
  const secret = byFullArn?.arn === reference ? byFullArn : await named(name);
  return secret && !isGone(secret, nowMs) ? secret : undefined;
}

export async function requireSecret(reader: Reader, scope: Scope, reference: string, nowMs: number): Promise<Secret> {
  const secret = await findSecret(reader, scope, reference, nowMs);
  if (!secret) throw notFound("Secrets Manager can't find the specified secret.");
  return secret;
}

export function refuseDeleted(secret: Secret): Secret {
  if (!secret.deletion) return secret;
  throw invalidRequest("You can't perform this operation on the secret because it was marked for deletion.");
}

export function changeSecret(
  { store, scope }: { store: Store; scope: Scope },
  reference: string,
  change: (secret: Secret, tx: Transaction) => Secret | Promise<Secret>,
): Promise<Secret> {
  return store.transact(async (tx) => {
    const secret = refuseDeleted(await requireSecret(tx, scope, reference, tx.nowMs));
    const changed = await change(secret, tx);
    return changed === secret ? secret : tx.put(secrets, { ...changed, changedAtMs: tx.nowMs });
  });
}

export const identityOf = ({ arn, name }: Secret) => ({ ARN: arn, Name: name });

export function toWireSecret(secret: Secret) {
  return {
    ...identityOf(secret),
    Description: secret.description,
    KmsKeyId: secret.kmsKeyId,
    Tags: secret.tags.length > 0 || secret.hadTags ? secret.tags : undefined,
    CreatedDate: secret.createdAtMs / 1000,
    LastChangedDate: secret.changedAtMs / 1000,
    DeletedDate: secret.deletion && secret.deletion.requestedAtMs / 1000,
  };
}

export function stagesByVersion({ versions }: Secret): Record<string, string[]> {
  return Object.fromEntries(versions.filter(({ stages }) => stages.length > 0).map(({ id, stages }) => [id, stages]));
}
