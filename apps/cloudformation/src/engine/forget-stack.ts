import type { NextLook } from "@slipway/queues";
import type { Collection, Store, Transaction } from "@slipway/store";
import { type Stack, stacks } from "../state/stack.ts";
import { changeSets, recordIndexes, stackEvents, templates } from "../state/stack-records.ts";

const RECORDS_AT_ONCE = 100;

/** A deleted stack can be read by its id for a while. Then it goes, a part with each look. */
export async function forgetWhenOld(
  store: Store,
  { id, deletedAtMs }: Stack,
  retentionSeconds: number,
): Promise<NextLook> {
  if (deletedAtMs === undefined) return undefined;
  const dueAtMs = deletedAtMs + retentionSeconds * 1000;
  if (store.nowMs() < dueAtMs) return dueAtMs;
  return store.transact(async (tx) => {
    const hasMore = [
      await deleteSome(tx, stackEvents, recordIndexes.events(id)),
      await deleteSome(tx, changeSets, recordIndexes.changeSets(id)),
      await deleteSome(tx, templates, recordIndexes.templates(id)),
    ];
    if (hasMore.includes(true)) return tx.nowMs;
    const stack = await tx.get(stacks, id);
    if (stack) tx.delete(stacks, stack);
    return undefined;
  });
}

async function deleteSome<T>(tx: Transaction, collection: Collection<T>, index: string): Promise<boolean> {
  const { items, next } = await tx.page(collection, index, { limit: RECORDS_AT_ONCE });
  for (const record of items) tx.delete(collection, record);
  return next !== undefined;
}
