import { idsOf, type Store, sortableNumber, UnreadableRecordError } from "@slipway/store";
import type { Finding, PassOptions } from "./finding.ts";

const MOST_PER_PASS = 500;
/** Each takes several round trips, so one at a time falls behind a busy process. */
const MOST_AT_ONCE = 20;

export interface PruneOptions extends PassOptions {
  retentionSeconds: number;
}

/** How one kind of record expires. */
export interface Expiry {
  finding: Omit<Finding, "subject">;
  /** Ordered by the time from which retention counts. */
  index: string;
  leastRetentionMs?: number;
  /** Answers false for a record that must stay. */
  remove(store: Store, id: string, dryRun: boolean): Promise<boolean>;
}

/** Deletes expired records a bounded number at a time. It remembers its place, so ones that must stay block nothing. */
export class Pruner {
  private readonly store: Store;
  private readonly expiry: Expiry;
  private place: string | undefined;

  constructor(store: Store, expiry: Expiry) {
    this.store = store;
    this.expiry = expiry;
  }

  /** Whether the last pass stopped short of the end. */
  get hasMore(): boolean {
    return this.place !== undefined;
  }

  async prune({ retentionSeconds, dryRun }: PruneOptions): Promise<Finding[]> {
    const { store } = this;
    const { finding, index, leastRetentionMs = 0, remove } = this.expiry;
    const to = sortableNumber(store.nowMs() - Math.max(retentionSeconds * 1000, leastRetentionMs));
    const hits = await store.scan(index, { to, after: this.place, limit: MOST_PER_PASS });
    const pruned: string[] = [];
    for (let from = 0; from < hits.length; from += MOST_AT_ONCE) {
      const ids = idsOf(hits.slice(from, from + MOST_AT_ONCE));
      const removed = await Promise.all(ids.map((id) => remove(store, id, dryRun).catch(keepUnreadable)));
      pruned.push(...ids.filter((_, i) => removed[i]));
    }
    if (!dryRun) this.place = hits.length === MOST_PER_PASS ? hits.at(-1)?.position : undefined;
    return pruned.map((subject) => ({ kind: finding.kind, subject, action: finding.action }));
  }
}

function keepUnreadable(error: unknown): false {
  if (!(error instanceof UnreadableRecordError)) throw error;
  return false;
}
