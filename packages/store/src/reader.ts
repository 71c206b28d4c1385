import type { Backend, RangeBounds } from "./backend.ts";
import type { Collection, Loaded } from "./collection.ts";
import type { UnreadableRecordError } from "./errors.ts";
import { changeMarkKey, counterKey, indexKey, recordKey, splitIndexMember } from "./keys.ts";
import { decodeRecord } from "./record-decoder.ts";

export interface ScanOptions {
  /** The lowest order to include. */
  from?: string;
  /** The first order to leave out. */
  to?: string;
  /** Only orders that start with this. Stands in for `from` and `to`. */
  prefix?: string;
  /** Resume past this position, in the direction of travel. */
  after?: string;
  reverse?: boolean;
}

export interface IndexHit {
  id: string;
  order: string;
  position: string;
}

export interface PageOptions<T> extends ScanOptions {
  limit: number;
  where?: (record: T) => boolean;
}

export interface Page<T> {
  items: T[];
  /** Pass as `after` for the next page. Absent on the last. */
  next?: string;
}

const SCAN_STEP = 200;
/** A filtered page may come back short, with a position, rather than read without bound. */
const MOST_SCANNED_PER_PAGE = 20_000;

/** The reads that a store and a transaction share. */
export abstract class Reader {
  protected readonly backend: Backend;
  protected readonly onUnreadable: (error: UnreadableRecordError) => void;

  constructor(backend: Backend, onUnreadable: (error: UnreadableRecordError) => void) {
    this.backend = backend;
    this.onUnreadable = onUnreadable;
  }

  /** Throws for an unreadable record, which must never pass for an absent one. */
  async get<T>(collection: Collection<T>, id: string): Promise<T | undefined> {
    const [loaded] = await this.load(collection, [id]);
    if (loaded?.unreadable) throw loaded.unreadable;
    return loaded?.record;
  }

  /** The records that exist, in the order asked for. An unreadable one is reported and left out. */
  async getMany<T>(collection: Collection<T>, ids: string[]): Promise<T[]> {
    return (await this.load(collection, ids)).flatMap(({ record }) => (record === undefined ? [] : [record]));
  }

  async scan(index: string, options: ScanOptions & { limit: number }): Promise<IndexHit[]> {
    const members = await this.backend.range(indexKey(index), boundsOf(options), options.limit);
    return members.map((position) => ({ position, ...splitIndexMember(position) }));
  }

  async page<T>(collection: Collection<T>, index: string, options: PageOptions<T>): Promise<Page<T>> {
    const { limit, where } = options;
    const items: T[] = [];
    const step = where ? Math.max(limit + 1, SCAN_STEP) : limit + 1;
    let { after } = options;
    for (let scanned = 0; scanned < MOST_SCANNED_PER_PAGE; scanned += step) {
      const hits = await this.scan(index, { ...options, after, limit: step });
      const loaded = await this.load(collection, idsOf(hits));
      for (const [i, hit] of hits.entries()) {
        const record = loaded[i]?.record;
        if (record !== undefined && (where?.(record) ?? true)) {
          if (items.length === limit) return { items, next: after };
          items.push(record);
        }
        after = hit.position;
      }
      if (hits.length < step) return { items };
    }
    return { items, next: after };
  }

  /** Every record of an index, a page at a time. */
  async *pages<T>(collection: Collection<T>, index: string, options: ScanOptions = {}): AsyncGenerator<T[]> {
    let { after } = options;
    do {
      const page: Page<T> = await this.page(collection, index, { ...options, after, limit: SCAN_STEP });
      if (page.items.length > 0) yield page.items;
      after = page.next;
    } while (after !== undefined);
  }

  /** For indexes that stay small. */
  async all<T>(collection: Collection<T>, index: string, options?: ScanOptions): Promise<T[]> {
    const records: T[] = [];
    for await (const page of this.pages(collection, index, options)) records.push(...page);
    return records;
  }

  size(index: string): Promise<number> {
    return this.backend.size(indexKey(index));
  }

  /** A field at zero is absent. */
  counters(counter: string): Promise<Map<string, number>> {
    return this.backend.counters(counterKey(counter));
  }

  /** Stays the same until a commit renews it, and never comes back. One read thus tells that many records are unchanged. */
  async changeMark(name: string): Promise<string> {
    const [stored] = await this.backend.read([changeMarkKey(name)]);
    return stored ?? "";
  }

  protected load<T>(collection: Collection<T>, ids: string[]): Promise<Loaded<T>[]> {
    return this.fetch(
      collection,
      ids.map((id) => recordKey(collection, id)),
    );
  }

  protected async fetch<T>(collection: Collection<T>, keys: string[]): Promise<Loaded<T>[]> {
    if (keys.length === 0) return [];
    const stored = await this.backend.read(keys);
    return keys.map((key, i) => {
      const loaded = decodeRecord(collection, key, stored[i] ?? null);
      if (loaded.unreadable) this.onUnreadable(loaded.unreadable);
      return loaded.unreadable && collection.isReplaceable ? { stamp: loaded.stamp } : loaded;
    });
  }
}

export function idsOf(hits: { id: string }[]): string[] {
  return hits.map(({ id }) => id);
}

function boundsOf({ from, to, prefix, after, reverse = false }: ScanOptions): RangeBounds {
  const least = prefix ?? from;
  const lower = least === undefined ? undefined : { member: least, inclusive: true };
  const upper = prefix === undefined ? to : `${prefix}\u{10FFFF}`;
  if (after === undefined) return { lower, upper, reverse };
  const precedes = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b)) < 0;
  if (reverse) return { lower, upper: upper !== undefined && precedes(upper, after) ? upper : after, reverse };
  return {
    lower: lower && precedes(after, lower.member) ? lower : { member: after, inclusive: false },
    upper,
    reverse,
  };
}
