// IAM is global: an account's entities are the same in every region. Their names ignore case.
import { type Collection, defineCollection, joinKey, type Reader } from "@slipway/store";
import { z } from "zod";

const entitySchema = z.object({
  account: z.string(),
  name: z.string(),
  path: z.string(),
  id: z.string(),
  arn: z.string(),
  tags: z.array(z.object({ Key: z.string(), Value: z.string() })),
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

export const entityId = ({ account, name }: Pick<Entity, "account" | "name">) => joinKey(account, name.toLowerCase());

export const iamIndexes = {
  all: (collection: { name: string }, account: string) => joinKey(collection.name, account),
  attachedTo: (account: string, policyArn: string) => joinKey("iam-attached", account, policyArn),
  boundedBy: (account: string, policyArn: string) => joinKey("iam-bounded", account, policyArn),
  profilesOf: (account: string, roleName: string) => joinKey("iam-profiles-of", account, roleName),
};

function entities<T extends Entity>(name: string, schema: z.ZodType<T>, more: (entity: T) => string[]): Collection<T> {
  const indexes = (entity: T) =>
    [iamIndexes.all({ name }, entity.account), ...more(entity)].map((index) => ({ index }));
  return defineCollection<T>({ name, schema, idOf: entityId, indexes, isReadOften: true });
}

export const roles = entities("iam-role", roleSchema, ({ account, policyArns, boundaryArn }) => [
  ...policyArns.map((arn) => iamIndexes.attachedTo(account, arn)),
  ...(boundaryArn ? [iamIndexes.boundedBy(account, boundaryArn)] : []),
]);
export const policies = entities("iam-policy", policySchema, () => []);
export const profiles = entities("iam-instance-profile", profileSchema, ({ account, roleName }) =>
  roleName ? [iamIndexes.profilesOf(account, roleName)] : [],
);

export const findRole = (reader: Reader, account: string, name: string) =>
  reader.get(roles, entityId({ account, name }));
