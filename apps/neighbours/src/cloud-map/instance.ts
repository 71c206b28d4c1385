import { cloudMapService } from "@slipway/aws-protocol/servicediscovery";
import { type Registry, registries } from "@slipway/discovery-state";
import { defineCollection, joinKey, type Transaction } from "@slipway/store";
import { z } from "zod";

const instanceSchema = z.object({
  registryId: z.string(),
  id: z.string(),
  attributes: cloudMapService.map("Attributes"),
  creatorRequestId: z.string().optional(),
  isHealthy: z.boolean(),
});
export type Instance = z.infer<typeof instanceSchema>;

export const instanceKey = (registry: Registry, id: string) => joinKey(registry.id, id);
export const instancesOf = (registryId: string) => `cloud-map-instances:${registryId}`;

export const instances = defineCollection<Instance>({
  name: "cloud-map-instance",
  schema: instanceSchema,
  idOf: ({ registryId, id }) => joinKey(registryId, id),
  indexes: ({ registryId }) => [{ index: instancesOf(registryId) }],
});

/** For each registration and deregistration, but not for a change of health. */
export function raiseRevision(tx: Transaction, registry: Registry): void {
  tx.put(registries, { ...registry, revision: registry.revision + 1 });
}

export const healthOf = ({ customHealth }: Registry, { isHealthy }: Instance) =>
  !customHealth ? "UNKNOWN" : isHealthy ? "HEALTHY" : "UNHEALTHY";
