import { createHash } from "node:crypto";
import { formatArn, nameFromReference, type Scope, scopeKey } from "@slipway/aws-protocol";
import { defineCollection, idsOf, joinKey, type Reader, type Transaction } from "@slipway/store";
import { z } from "zod";

export const privateNamespacesIn = (scope: Scope) => joinKey("private-dns-namespaces", scopeKey(scope));

/** What namespaces and services both have. */
export const resourceSchema = z.object({
  scope: z.object({ account: z.string(), region: z.string() }),
  id: z.string(),
  name: z.string(),
  description: z.string().optional(),
  creatorRequestId: z.string().optional(),
  tags: z.array(z.object({ Key: z.string(), Value: z.string() })),
  createdAtMs: z.number(),
});

const namespaceSchema = resourceSchema.extend({
  type: z.enum(["HTTP", "DNS_PRIVATE", "DNS_PUBLIC"]),
  vpc: z.string().optional(),
  soaTtl: z.number().optional(),
});
export type Namespace = z.infer<typeof namespaceSchema>;

export const namespaceArnOf = ({ scope, id }: Pick<Namespace, "scope" | "id">) =>
  formatArn("servicediscovery", scope, `namespace/${id}`);
export const namespacesIn = (scope: Scope) => joinKey("namespaces", scopeKey(scope));
const withName = (scope: Scope, name: string) => joinKey("namespaces", scopeKey(scope), name);

export const namespaces = defineCollection<Namespace>({
  name: "namespace",
  schema: namespaceSchema,
  idOf: namespaceArnOf,
  indexes: ({ scope, name, type }) => [
    { index: namespacesIn(scope), order: name },
    { index: withName(scope, name) },
    ...(type === "DNS_PRIVATE" ? [{ index: privateNamespacesIn(scope) }] : []),
  ],
});

/** In Cloud Map's form, such as `ns-0123456789abcdef`. */
export const idFrom = (prefix: string, seed: string) =>
  `${prefix}-${createHash("sha256").update(seed).digest("hex").slice(0, 16)}`;

/** By id or ARN. */
export async function findNamespace(reader: Reader, scope: Scope, reference: string): Promise<Namespace | undefined> {
  const id = nameFromReference(reference, "servicediscovery", scope, "namespace/");
  return id ? reader.get(namespaces, namespaceArnOf({ scope, id })) : undefined;
}

/** The commit fails if another has taken the name meanwhile. */
export async function namespaceNamed(tx: Transaction, scope: Scope, name: string): Promise<Namespace | undefined> {
  const index = withName(scope, name);
  if ((await tx.guardedSize(index)) === 0) return undefined;
  return (await tx.getMany(namespaces, idsOf(await tx.scan(index, { limit: 1 }))))[0];
}
