import { type Collection, idsOf, type Transaction } from "@slipway/store";

/** Before a record is added to an index that keeps only the newest: deletes those at its front that are too many. */
export async function makeRoom<T>(tx: Transaction, collection: Collection<T>, index: string, most: number) {
  const limit = (await tx.size(index)) + 1 - most;
  if (limit <= 0) return;
  for (const record of await tx.getMany(collection, idsOf(await tx.scan(index, { limit }))))
    tx.delete(collection, record);
}
