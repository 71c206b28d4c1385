// IAM is global: an account's entities are the same in every region. Their names ignore case.
import { formatArn, lastArnSegment, parseArn, refusal, type Scope } from "@slipway/aws-protocol";
import { iamService } from "@slipway/aws-protocol/iam";
import { type Collection, defineCollection, joinKey, type Reader, type Store, type Transaction } from "@slipway/store";
import { z } from "zod";
import { addTags, type Tags, tagsSchema } from "../tags.ts";

export const noSuchEntity = refusal("NoSuchEntity", 404);
export const invalidInput = refusal("InvalidInput");
export const deleteConflict = refusal("DeleteConflict", 409);
export const limitExceeded = refusal("LimitExceeded", 409);
export const malformed = refusal("MalformedPolicyDocument");

const entitySchema = z.object({
  account: z.string(),
  name: z.string(),
  path: z.string(),
  id: z.string(),
  arn: z.string(),
  tags: tagsSchema,
  createdAtMs: z.number(),
});
export type Entity = z.infer<typeof entitySchema>;

const roleSchema = entitySchema.extend({
  trust: z.string(),
  description: z.string().optional(),
  maxSessionSeconds: z.number(),
  boundaryArn: z.string().optional(),
  inlinePolicies: z.array(z.object({ name: z.string(), document: z.string() })),
  policyArns: z.array(z.string()),
});
export type Role = z.infer<typeof roleSchema>;

const policySchema = entitySchema.extend({
  description: z.string().optional(),
  versions: z.array(z.object({ id: z.string(), document: z.string(), createdAtMs: z.number() })),
  versionsMade: z.number(),
  defaultVersionId: z.string(),
});
export type Policy = z.infer<typeof policySchema>;

const profileSchema = entitySchema.extend({ roleName: z.string().optional() });
export type Profile = z.infer<typeof profileSchema>;

const entityId = ({ account, name }: Pick<Entity, "account" | "name">) => joinKey(account, name.toLowerCase());

export const iamIndexes = {
  all: (collection: { name: string }, account: string) => joinKey(collection.name, account),
  attachedTo: (account: string, policyArn: string) => joinKey("iam-attached", account, policyArn),
  boundedBy: (account: string, policyArn: string) => joinKey("iam-bounded", account, policyArn),
  profilesOf: (account: string, roleName: string) => joinKey("iam-profiles-of", account, roleName),
};

function entities<T extends Entity>(name: string, schema: z.ZodType<T>, more: (entity: T) => string[]): Collection<T> {
  const indexes = (entity: T) =>
    [iamIndexes.all({ name }, entity.account), ...more(entity)].map((index) => ({ index }));
  return defineCollection<T>({ name, schema, idOf: entityId, indexes });
}

export const roles = entities("iam-role", roleSchema, ({ account, policyArns, boundaryArn }) => [
  ...policyArns.map((arn) => iamIndexes.attachedTo(account, arn)),
  ...(boundaryArn ? [iamIndexes.boundedBy(account, boundaryArn)] : []),
]);
export const policies = entities("iam-policy", policySchema, () => []);
export const profiles = entities("iam-instance-profile", profileSchema, ({ account, roleName }) =>
  roleName ? [iamIndexes.profilesOf(account, roleName)] : [],
);

export const uniqueId = (prefix: string, store: Store) =>
  prefix + store.newId().replaceAll("-", "").slice(0, 17).toUpperCase();

export interface Call {
  store: Store;
  scope: Scope;
}

const KINDS = {
  role: { collection: roles, prefix: "AROA", title: "Role" },
  policy: { collection: policies, prefix: "ANPA", title: "Policy" },
  "instance-profile": { collection: profiles, prefix: "AIPA", title: "Instance Profile" },
};

/** The part that all entities share, for a name that is free. */
export async function newEntity(
  tx: Transaction,
  { store, scope }: Call,
  kind: keyof typeof KINDS,
  name: string,
  { Path: path = "/", Tags }: { Path?: string; Tags?: Tags },
): Promise<Entity> {
  const { collection, prefix, title } = KINDS[kind];
  const { account } = scope;
  if (await tx.get<Entity>(collection, entityId({ account, name }))) {
    throw refusal("EntityAlreadyExists", 409)(`${title} with name ${name} already exists.`);
  }
  const arn = formatArn("iam", scope, kind + path + name);
  return {
    account,
    name,
    path,
    arn,
    id: uniqueId(prefix, store),
    tags: addTags([], Tags, invalidInput),
    createdAtMs: tx.nowMs,
  };
}

export const findRole = (reader: Reader, account: string, name: string) =>
  reader.get(roles, entityId({ account, name }));

export async function requireRole(reader: Reader, { account }: Scope, name: string): Promise<Role> {
  const role = await findRole(reader, account, name);
  if (!role) throw noSuchEntity(`The role with name ${name} cannot be found.`);
  return role;
}

export async function requireProfile(reader: Reader, { account }: Scope, name: string): Promise<Profile> {
  const profile = await reader.get(profiles, entityId({ account, name }));
  if (!profile) throw noSuchEntity(`Instance Profile ${name} cannot be found.`);
  return profile;
}

function isAwsManaged(policyArn: string): boolean {
  const arn = parseArn(policyArn);
  if (arn?.service !== "iam" || !arn.resource.startsWith("policy/"))
    throw invalidInput(`ARN ${policyArn} is not valid.`);
  return arn.account === "aws";
}

export async function requirePolicy(reader: Reader, { account }: Scope, arn: string): Promise<Policy> {
  if (isAwsManaged(arn))
    throw iamService.notBuilt("Slipway can attach AWS's managed policies, but does not hold them.");
  const policy = await reader.get(policies, entityId({ account, name: lastArnSegment(arn) }));
  if (policy?.arn !== arn) throw noSuchEntity(`Policy ${arn} does not exist or is not attachable.`);
  return policy;
}

export async function checkAttachable(reader: Reader, scope: Scope, policyArn: string): Promise<void> {
  if (!isAwsManaged(policyArn)) await requirePolicy(reader, scope, policyArn);
}

type Finder<T> = (reader: Reader, scope: Scope, reference: string) => Promise<T>;

/** Makes a function that changes one entity, and gives the empty output that most of IAM's changes have. */
function changer<T>(collection: Collection<T>, find: Finder<T>) {
  return ({ store, scope }: Call, reference: string, change: (entity: T, tx: Transaction) => T | Promise<T>) =>
    store.transact(async (tx) => {
      tx.put(collection, await change(await find(tx, scope, reference), tx));
      return {};
    });
}

export const changeRole = changer(roles, requireRole);
export const changePolicy = changer(policies, requirePolicy);
export const changeProfile = changer(profiles, requireProfile);
