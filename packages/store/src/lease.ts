import { z } from "zod";
import { defineCollection } from "./collection.ts";
import { LeaseLostError } from "./errors.ts";
import type { Reader } from "./reader.ts";
import type { Store } from "./store.ts";

/**
 * Changes only on a takeover, so that it can fence the holder's commits. Renewals go to `leaseTerms`.
 * `seat` is the stored name of the holder's locked folder.
 */
const leaseHolders = defineCollection({
  name: "lease",
  isReplaceable: true,
  schema: z.object({ name: z.string(), holder: z.string(), seat: z.string().optional() }),
  idOf: ({ name }) => name,
});

const leaseTerms = defineCollection({
  name: "lease-term",
  isReplaceable: true,
  schema: z.object({ name: z.string(), expiresAtMs: z.number() }),
  idOf: ({ name }) => name,
});

export interface Lease {
  /** Commits through this store fail with `LeaseLostError` once another process holds the lease. */
  store: Store;
  /** Fails with `LeaseLostError` unless no other process can hold the lease yet. Call it just before acting outside the store. */
  confirm(): Promise<void>;
  renew(): Promise<void>;
  release(): Promise<void>;
}

export async function isLeaseHeld(reader: Reader, name: string, nowMs: number): Promise<boolean> {
  return ((await reader.get(leaseTerms, name))?.expiresAtMs ?? 0) > nowMs;
}

/** The locked folder of whoever holds the lease, or held it last. */
export async function lockedFolderOf(reader: Reader, name: string): Promise<string | undefined> {
  return (await reader.get(leaseHolders, name))?.seat;
}

/**
 * Takes a lease that is free or has run out. A locked folder holds one process at a time, so whoever held the lease
 * from the same one is dead, and there is no need to wait.
 */
export async function acquireLease(
  store: Store,
  name: string,
  termMs: number,
  lockedFolder?: string,
): Promise<Lease | undefined> {
  const holder = store.newId();
  let termBeganAt = performance.now();
  const taken = await store.transact(async (tx) => {
    const [held, last] = await Promise.all([isLeaseHeld(tx, name, tx.nowMs), tx.get(leaseHolders, name)]);
    if (held && (lockedFolder === undefined || lockedFolder !== last?.seat)) return false;
    tx.put(leaseHolders, { name, holder, seat: lockedFolder });
    tx.put(leaseTerms, { name, expiresAtMs: tx.nowMs + termMs });
    return true;
  });
  const fenced = taken ? await store.fencedBy(leaseHolders, name, (lease) => lease.holder === holder) : undefined;
  if (!fenced) return undefined;
  const expireAt = async (expiry: (nowMs: number) => number) => {
    // Written even if the term has been erased, so that the commit meets the fence.
    await fenced.transact(async (tx) => {
      await tx.get(leaseTerms, name);
      tx.put(leaseTerms, { name, expiresAtMs: expiry(tx.nowMs) });
    });
  };
  return {
    store: fenced,
    async confirm() {
      await fenced.checkFence();
      // This process may have been paused since Redis answered.
      if (performance.now() - termBeganAt > termMs) throw new LeaseLostError("The lease may have run out.");
    },
    async renew() {
      const askedAt = performance.now();
      await expireAt((nowMs) => nowMs + termMs);
      termBeganAt = askedAt;
    },
    release: () => expireAt(() => 0),
  };
}
