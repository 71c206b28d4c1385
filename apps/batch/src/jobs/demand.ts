import type { Batch, Scope } from "@slipway/aws-protocol";
import { containersOfWorkload, type Job, type JobSpec, type NodeLayout } from "@slipway/batch-state";
import type { Reader } from "@slipway/store";
import { MOST_PER_JOB, requireConsumable } from "../resources/consumables.ts";
import { allDistinct, checkCount, demand } from "../resources/input-checks.ts";
import { platformOf } from "../resources/platform.ts";
import { totalSizeOf } from "../resources/size.ts";
import { rangeOfEachNode } from "./resolve-nodes.ts";

/** What a job must be given before it starts. For a multi-node job that is what all its nodes need together. */
export async function demandOf(
  reader: Reader,
  scope: Scope,
  spec: JobSpec,
  nodes: NodeLayout | undefined,
): Promise<Job["demand"]> {
  const perNode = nodes && rangeOfEachNode(nodes, spec.nodeRanges ?? []);
  const quantities = new Map<string, number>();
  for (const { consumableResourceProperties } of [spec, ...(perNode ?? [])]) {
    for (const { arn, quantity } of await resolveConsumables(reader, scope, consumableResourceProperties))
      quantities.set(arn, (quantities.get(arn) ?? 0) + quantity);
  }
  const consumables = [...quantities].map(([arn, quantity]) => ({ arn, quantity }));
  checkCount("A job's list of consumable resources", consumables, MOST_PER_JOB);
  demand(
    consumables.every(({ quantity }) => Number.isSafeInteger(quantity)),
    "The nodes together need too much of a consumable resource.",
  );
  const size = totalSizeOf((perNode ?? [spec]).flatMap(containersOfWorkload));
  demand(Number.isSafeInteger(size.milliVcpus), "The nodes together need too many vCPUs.");
  return {
    platform: platformOf(spec),
    ...size,
    consumables: consumables.length > 0 ? consumables : undefined,
  };
}

async function resolveConsumables(
  reader: Reader,
  scope: Scope,
  { consumableResourceList = [] }: Batch.ConsumableResourceProperties = {},
) {
  const consumables = await Promise.all(
    consumableResourceList.map(async ({ consumableResource = "", quantity = 0 }) => ({
      arn: (await requireConsumable(reader, scope, consumableResource)).arn,
      quantity,
    })),
  );
  demand(allDistinct(consumables.map(({ arn }) => arn)), "A job can name each consumable resource only once.");
  return consumables;
}
