import type { NextLook } from "@slipway/queues";
import { type Collection, idsOf, type Store, type Transaction } from "@slipway/store";
import { resourcesOfStack, stackResources } from "../state/resource.ts";
import { type StackRecord, stacks } from "../state/stack.ts";
import { changeSets, recordIndexes, stackEvents, templates } from "../state/stack-records.ts";

const RECORDS_AT_ONCE = 100;
const KEPT_EVENTS = 10_000;
/** More than one operation on the largest stack writes. */
const MOST_EVENTS_FORGOTTEN = 5_000;

/** Before each update or change set, so that a stack that lives long does not grow without end. */
export async function forgetHistory(tx: Transaction, stack: StackRecord, keptEvents = KEPT_EVENTS): Promise<void> {
  // A change set that is made meanwhile may name a template that looks unused.
  await tx.guardedSize(recordIndexes.changeSets(stack.id));
  const proposed = await tx.all(changeSets, recordIndexes.changeSets(stack.id));
  const needed = new Set([stack, stack.stable, ...proposed].map((user) => user?.deployment.templateId));
  const stored = idsOf(await tx.scan(recordIndexes.templates(stack.id), { limit: needed.size + RECORDS_AT_ONCE }));
  const unused = stored.filter((id) => !needed.has(id));
  for (const template of await tx.getMany(templates, unused)) tx.delete(templates, template);

  const events = recordIndexes.events(stack.id);
  const surplus = (await tx.size(events)) - keptEvents;
  if (surplus > 0) await deleteSome(tx, stackEvents, events, Math.min(surplus, MOST_EVENTS_FORGOTTEN));
}

/** A deleted stack can be read by its id for a while. Then it goes, a part with each look. */
export async function forgetWhenOld(
  store: Store,
  { id, deletedAtMs }: StackRecord,
  retentionSeconds: number,
): Promise<NextLook> {
  if (deletedAtMs === undefined) return undefined;
  const dueAtMs = deletedAtMs + retentionSeconds * 1000;
  if (store.nowMs() < dueAtMs) return dueAtMs;
  return store.transact(async (tx) => {
    const hasMore = [
      await deleteSome(tx, stackEvents, recordIndexes.events(id)),
      await deleteSome(tx, stackResources, resourcesOfStack(id)),
      await deleteSome(tx, changeSets, recordIndexes.changeSets(id)),
      await deleteSome(tx, templates, recordIndexes.templates(id)),
    ];
    if (hasMore.includes(true)) return tx.nowMs;
    const stack = await tx.get(stacks, id);
    if (stack) tx.delete(stacks, stack);
    return undefined;
  });
}

async function deleteSome<T>(
  tx: Transaction,
  collection: Collection<T>,
  index: string,
  limit = RECORDS_AT_ONCE,
): Promise<boolean> {
  const { items, next } = await tx.page(collection, index, { limit });
  for (const record of items) tx.delete(collection, record);
  return next !== undefined;
}
