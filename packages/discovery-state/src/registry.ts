import { formatArn, nameFromReference, type Scope, scopeKey } from "@slipway/aws-protocol";
import { defineCollection, joinKey, type Reader } from "@slipway/store";
import { z } from "zod";
import { ALL_REGISTRIES } from "./activity.ts";
import { resourceSchema } from "./namespace.ts";

/** A Cloud Map service, by ECS's word for it, since ECS has services of its own. */
const registrySchema = resourceSchema.extend({
  namespaceId: z.string(),
  /** Absent if it is found only through the API. */
  dns: z
    .object({
      RoutingPolicy: z.enum(["MULTIVALUE", "WEIGHTED"]),
      DnsRecords: z.array(z.object({ Type: z.enum(["SRV", "A", "AAAA", "CNAME"]), TTL: z.number() })),
    })
    .optional(),
  customHealth: z.object({ FailureThreshold: z.number().optional() }).optional(),
  attributes: z.array(z.tuple([z.string(), z.string()])),
  /** Rises when an instance is registered or deregistered. */
  revision: z.number(),
});
export type Registry = z.infer<typeof registrySchema>;

export const registryArnOf = ({ scope, id }: Pick<Registry, "scope" | "id">) =>
  formatArn("servicediscovery", scope, `service/${id}`);
/** Of one namespace, or of all. */
export const registriesIn = (scope: Scope, namespaceId = "") => joinKey(ALL_REGISTRIES, scopeKey(scope), namespaceId);

export const registries = defineCollection<Registry>({
  name: "cloud-map-service",
  schema: registrySchema,
  idOf: registryArnOf,
  indexes: ({ scope, namespaceId, name }) => [
    { index: ALL_REGISTRIES },
    { index: registriesIn(scope), order: name },
    { index: registriesIn(scope, namespaceId), order: name },
  ],
});

/** By id or ARN. */
export async function findRegistry(reader: Reader, scope: Scope, reference: string): Promise<Registry | undefined> {
  const id = nameFromReference(reference, "servicediscovery", scope, "service/");
  return id ? reader.get(registries, registryArnOf({ scope, id })) : undefined;
}

export const hasRecord = ({ dns }: Registry, type: string) =>
  dns?.DnsRecords.some(({ Type }) => Type === type) ?? false;
