import { BlobStore } from "@slipway/blobs";
import { Repeater } from "@slipway/queues";
import type { AppContext, Upkeep } from "@slipway/service";
import type { Store } from "@slipway/store";

const FIRST_SWEEP_AFTER_MS = 10_000;
const SWEEP_EVERY_MS = 60 * 60_000;

const blobStores = new WeakMap<Store, BlobStore>();

/** The app's services share one, since it must know of every upload in flight. */
export function blobStoreOf({ store, settings, log }: Pick<AppContext, "store" | "settings" | "log">): BlobStore {
  const blobs = blobStores.get(store) ?? new BlobStore(store, settings.dataDir, log.failure);
  blobStores.set(store, blobs);
  return blobs;
}

/** Removes the files that a crash or a reset has left with no record, whichever service wrote them. */
export function blobUpkeep(context: AppContext): Upkeep {
  const blobs = blobStoreOf(context);
  const sweeper = new Repeater(async () => {
    await blobs.sweep({ dryRun: false });
    return SWEEP_EVERY_MS;
  }, context.log.failure);
  return {
    start: async () => sweeper.runWithin(FIRST_SWEEP_AFTER_MS),
    stop: () => sweeper.stop().finally(() => blobs.close()),
    reset: () => blobs.sweep({ dryRun: false }).then(() => ({})),
    reconcile: async (dryRun) =>
      (await blobs.sweep({ dryRun })).map((id) => ({ kind: "orphaned-blob", subject: id, action: "remove it" })),
  };
}
