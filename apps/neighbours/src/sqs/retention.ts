import type { NextLook } from "@slipway/queues";
import { idsOf, type Store, sortableNumber, type Transaction } from "@slipway/store";
import { MEMO_MS, memoIndex, memos } from "./memos.ts";
import { expiryOf, messageIndexes, messages, removeMessages } from "./message.ts";
import { refreshGroups } from "./message-groups.ts";
import { idOfContents, type Queue, queues } from "./queue.ts";

/** Each may have a body of 1 MiB, which is read. */
const MESSAGES_PER_LOOK = 50;
const MEMOS_PER_LOOK = 500;

/**
 * Removes what a queue has kept for long enough, or all that a purged or deleted one held. A send wakes nobody: what
 * is sent after a look expires no sooner than the next one.
 */
export function dropExpired(store: Store, contents: string): Promise<NextLook> {
  return store.transact(async (tx) => {
    const queueId = idOfContents(contents);
    const queue = await tx.get(queues, queueId);
    const holder = queue?.contents === contents ? queue : undefined;
    const nextAtMs = Math.min(
      await dropMessages(tx, contents, holder),
      // A queue that goes on under other contents has looks of its own.
      holder || !queue ? await dropMemos(tx, queueId) : Infinity,
      holder?.attributes.FifoQueue ? tx.nowMs + MEMO_MS : Infinity,
    );
    return Number.isFinite(nextAtMs) ? nextAtMs : undefined;
  });
}

/** Gives the time at which there will be more to do. */
async function dropMessages(tx: Transaction, contents: string, holder: Queue | undefined): Promise<number> {
  const to = holder && sortableNumber(tx.nowMs - holder.attributes.MessageRetentionPeriod * 1000 + 1);
  const index = messageIndexes.oldest(contents);
  const hits = await tx.scan(index, { to, limit: MESSAGES_PER_LOOK });
  const expired = (await tx.getMany(messages, idsOf(hits))).filter((message) => message.contents === contents);
  await removeMessages(tx, expired);
  await refreshGroups(tx, expired);
  if (expired.length > 0) return tx.nowMs;
  if (!holder) return Infinity;
  const [oldest] = await tx.scan(index, { from: to, limit: 1 });
  return expiryOf({ sentAtMs: oldest ? Number(oldest.order) : tx.nowMs }, holder);
}

async function dropMemos(tx: Transaction, queueId: string): Promise<number> {
  const { items } = await tx.page(memos, memoIndex(queueId), { to: sortableNumber(tx.nowMs), limit: MEMOS_PER_LOOK });
  for (const memo of items) if (memo.expiresAtMs <= tx.nowMs) tx.delete(memos, memo);
  if (items.length === MEMOS_PER_LOOK) return tx.nowMs;
  return (await tx.size(memoIndex(queueId))) > items.length ? tx.nowMs + MEMO_MS : Infinity;
}
