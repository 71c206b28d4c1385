import { randomUUID } from "node:crypto";
import { type Backend, type Claim, type Guard, STAMP_LENGTH, type Write } from "./backend.ts";
import type { Collection, Transition, Wake } from "./collection.ts";
import { ContentionError, LeaseLostError, type UnreadableRecordError } from "./errors.ts";
import { JournalWriter } from "./journal.ts";
import { outboxKey, recordKey, sortableNumber } from "./keys.ts";
import { Reader } from "./reader.ts";
import { Transaction } from "./transaction.ts";

export interface StoreOptions {
  /** Hears of wake-ups as soon as they are committed. It may lose them: the outbox does not. */
  relay?: (wakes: Wake[], token: string) => void;
  onUnreadable?: (error: UnreadableRecordError) => void;
  /** Hears of each change of status that this process has committed. */
  onTransition?: (transition: Transition) => void;
  /** Gives random UUIDs. */
  newId?: () => string;
}

/** How long a wake-up that was handed out may go unsettled before it is handed out again. */
export const REDELIVER_MS = 3_000;
const MOST_ATTEMPTS = 60;

export class Store extends Reader {
  readonly newId: () => string;
  private readonly options: StoreOptions;
  private readonly fence: Guard | undefined;
  private readonly journals = new JournalWriter(this);
  private lastOrder = 0;

  constructor(backend: Backend, options: StoreOptions = {}, fence?: Guard) {
    super(backend, options.onUnreadable ?? (() => {}));
    this.newId = options.newId ?? randomUUID;
    this.options = options;
    this.fence = fence;
  }

  nowMs(): number {
    return this.backend.nowMs();
  }

  /** An index order that follows the clock, and keeps the order of this process's calls within a millisecond. */
  nextOrder(): string {
    this.lastOrder = Math.max(this.lastOrder + 1, this.nowMs() * 1000);
    return sortableNumber(this.lastOrder);
  }

  /** Runs `work` and commits what it wrote. If a record that it read has changed, runs it again. */
  async transact<T>(work: (tx: Transaction) => Promise<T> | T): Promise<T> {
    for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
      const tx = new Transaction(this.backend, this.onUnreadable);
      const result = await work(tx);
      if (tx.announcements.length > 0) await this.journals.write(tx, attempt === 1);
      const { guards, writes, wakes } = tx.collect();
      if (writes.length === 0 && wakes.length === 0) return result;
      const dueAtMs = this.nowMs() + REDELIVER_MS;
      const outbox = wakes.map(({ queue, id }): Write => ({ kind: "wake", key: outboxKey(queue), id, dueAtMs }));
      const token = await this.commit(guards, [...writes, ...outbox]);
      if (token) {
        if (this.options.onTransition) tx.transitions().forEach(this.options.onTransition);
        if (wakes.length > 0) this.options.relay?.(wakes, token);
        return result;
      }
      if (attempt > 2) await new Promise((resolve) => setTimeout(resolve, this.jitter() * attempt * 2));
    }
    throw new ContentionError("Too many concurrent changes to the same resource.");
  }

  /** Applies a pure transition to one record. Gives the result, or nothing if there is no such record. */
  update<T>(collection: Collection<T>, id: string, change: (record: T, nowMs: number) => T): Promise<T | undefined> {
    return this.transact(async (tx) => {
      const record = await tx.get(collection, id);
      return record === undefined ? undefined : tx.put(collection, change(record, tx.nowMs));
    });
  }

  /** A store whose commits fail with `LeaseLostError` once this record changes, if it passes `holds` now. */
  async fencedBy<T>(collection: Collection<T>, id: string, holds: (record: T) => boolean): Promise<Store | undefined> {
    const [loaded] = await this.load(collection, [id]);
    if (loaded?.record === undefined || !holds(loaded.record)) return undefined;
    return new Store(this.backend, this.options, {
      kind: "stamp",
      key: recordKey(collection, id),
      stamp: loaded.stamp,
    });
  }

  /** Fails with `LeaseLostError` if this store's fence has moved. */
  async checkFence(): Promise<void> {
    await this.commit([], []);
  }

  claimWakes(queue: string, dueByMs: number, limit: number): Promise<Claim> {
    return this.backend.claim(outboxKey(queue), dueByMs, this.nowMs() + REDELIVER_MS, limit);
  }

  /** Records that a wake-up was acted on, and when the same thing needs its next look. */
  async settleWake({ queue, id }: Wake, token: string | undefined, againAtMs: number | undefined): Promise<void> {
    const key = outboxKey(queue);
    const writes: Write[] = [];
    if (token !== undefined) writes.push({ kind: "settle", key, id, token });
    if (againAtMs !== undefined) writes.push({ kind: "wake", key, id, dueAtMs: Math.ceil(againAtMs) });
    if (writes.length > 0) await this.commit([], writes);
  }

  /**
   * Empties the store in one step, leases included. A transaction that is under way runs again, and finds nothing.
   * The store keeps its id, which marks what it has made elsewhere, and wake-ups are left to find nothing too.
   */
  erase(): Promise<void> {
    return this.backend.erase([recordKey({ name: "format" }, ""), outboxKey("")]);
  }

  /** For a migration of records that are in no index. It takes as long as the store is large. */
  async idsIn(collection: { name: string }): Promise<string[]> {
    const prefix = recordKey(collection, "");
    return (await this.backend.keys(prefix)).map((key) => key.slice(prefix.length));
  }

  /** Wake-ups not yet settled, timers included. */
  pendingWakes(queue: string): Promise<number> {
    return this.backend.size(outboxKey(queue));
  }

  /** Gives the commit's id, or nothing if a guard failed. */
  private async commit(guards: Guard[], writes: Write[]): Promise<string | undefined> {
    const id = Buffer.from(this.newId().replaceAll("-", ""), "hex").toString("base64url").slice(0, STAMP_LENGTH);
    const { failedGuard } = await this.backend.commit({
      id,
      guards: this.fence ? [this.fence, ...guards] : guards,
      writes,
    });
    if (failedGuard === undefined) return id;
    if (failedGuard === this.fence?.key) throw new LeaseLostError("Another process has taken over the lease.");
    return undefined;
  }

  /** Between 0 and 1, drawn from `newId` so that a simulation can replay it. */
  private jitter(): number {
    return Number.parseInt(this.newId().slice(0, 4), 16) / 0x10000;
  }
}
