import {
  endRollout,
  type Rollout,
  type Service,
  serviceIndexes,
  serviceRevisionKey,
  serviceRevisions,
  services,
} from "@slipway/ecs-state";
import { idsOf, type Transaction } from "@slipway/store";
import { moveWeights } from "./targets.ts";

const MOST_REVISIONS = 100;

/** Stores a service, and keeps its listener rules and the history of its deployments in step in the same commit. */
export async function saveService(tx: Transaction, service: Service): Promise<Service> {
  const stored = await tx.get(services, service.arn);
  await moveWeights(tx, service, stored);
  const before = stored?.rollout;
  const {
    rollout,
    deployments: [primary],
  } = service;
  if (before && before.targetId !== rollout?.targetId) {
    await record(tx, service.arn, endRollout(before, "STOPPED", tx.nowMs, "A newer deployment has replaced it."));
  }
  if (rollout && primary && rollout.targetId !== before?.targetId) {
    await trimRevisions(tx, service.arn, MOST_REVISIONS - 1);
    tx.put(serviceRevisions, { serviceArn: service.arn, clusterArn: service.clusterArn, spec: primary.spec, rollout });
  } else if (rollout && rollout !== before) {
    await record(tx, service.arn, rollout);
  }
  return tx.put(services, service);
}

async function record(tx: Transaction, serviceArn: string, rollout: Rollout): Promise<void> {
  const [revision] = await tx.getMany(serviceRevisions, [serviceRevisionKey(serviceArn, rollout.targetId)]);
  if (revision) tx.put(serviceRevisions, { ...revision, rollout });
}

/** Deletes all but the newest `keep`. */
export async function trimRevisions(tx: Transaction, serviceArn: string, keep: number): Promise<void> {
  const hits = await tx.scan(serviceIndexes.revisionsOf(serviceArn), { reverse: true, limit: 2 * MOST_REVISIONS });
  for (const revision of await tx.getMany(serviceRevisions, idsOf(hits.slice(keep)))) {
    tx.delete(serviceRevisions, revision);
  }
}
