import { serviceIndexes, services } from "@slipway/ecs-state";
import { type Store, sortableNumber } from "@slipway/store";
import { trimRevisions } from "./save-service.ts";

/** Waiters fail on a service that is missing, so a deleted one must outlast them. */
const LEAST_RETENTION_MS = 3_600_000;
const MOST_PER_PASS = 100;

/** Forgets services that were deleted long ago, with their history. */
export async function expireServices(store: Store, retentionSeconds: number): Promise<void> {
  const beforeMs = store.nowMs() - Math.max(retentionSeconds * 1000, LEAST_RETENTION_MS);
  const hits = await store.scan(serviceIndexes.inactive, { to: sortableNumber(beforeMs), limit: MOST_PER_PASS });
  for (const { id } of hits) {
    await store.transact(async (tx) => {
      const [service] = await tx.getMany(services, [id]);
      // Its name may have been used again since the scan.
      if (!service || (service.inactiveAtMs ?? Infinity) >= beforeMs) return;
      await trimRevisions(tx, id, 0);
      tx.delete(services, service);
    });
  }
}
