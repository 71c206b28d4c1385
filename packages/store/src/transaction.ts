import type { Backend, Guard, Write } from "./backend.ts";
import type { Announcement, Collection, Loaded, Wake } from "./collection.ts";
import type { UnreadableRecordError } from "./errors.ts";
import { counterKey, indexKey, indexMember, recordKey } from "./keys.ts";
import { Reader } from "./reader.ts";

interface Change {
  writes(): Write[];
  wakes(): Wake[];
  record: unknown;
}

/**
 * Collects reads and writes for one atomic commit, which applies only if no record read here has changed since.
 * Index scans and counters are not guarded, except through `guardedSize`, and do not show pending writes.
 */
export class Transaction extends Reader {
  readonly nowMs: number;
  /** For the store alone. */
  readonly announcements: Announcement[] = [];
  private readonly seen = new Map<string, Loaded<unknown>>();
  private readonly changes = new Map<string, Change>();
  private readonly sizeGuards: Guard[] = [];
  private readonly extraWakes: Wake[] = [];

  constructor(backend: Backend, onUnreadable: (error: UnreadableRecordError) => void) {
    super(backend, onUnreadable);
    this.nowMs = backend.nowMs();
  }

  /** Replaces a record that was read here, or creates one that was not. Putting back what was read does nothing. */
  put<T>(collection: Collection<T>, record: T): T {
    this.change(collection, collection.idOf(record), record);
    return record;
  }

  /** Deletes a record that was read here. */
  delete<T>(collection: Collection<T>, record: T): void {
    this.change(collection, collection.idOf(record), undefined);
  }

  wake(queue: string, id: string): void {
    this.extraWakes.push({ queue, id });
  }

  /** Has the commit fail if this record exists, without reading it. */
  assumeAbsent<T>(collection: Collection<T>, id: string): void {
    this.original(recordKey(collection, id));
  }

  /** An index's size, which must be the same when the commit applies. */
  async guardedSize(index: string): Promise<number> {
    const size = await this.size(index);
    this.sizeGuards.push({ kind: "size", key: indexKey(index), size });
    return size;
  }

  /** For the store alone. */
  collect(): { guards: Guard[]; writes: Write[]; wakes: Wake[] } {
    const changes = [...this.changes.values()];
    const stamps = [...this.seen].map(([key, { stamp }]): Guard => ({ kind: "stamp", key, stamp }));
    const wakes = [...changes.flatMap((change) => change.wakes()), ...this.extraWakes];
    return {
      guards: [...stamps, ...this.sizeGuards],
      writes: mergeCounts(changes.flatMap((change) => change.writes())),
      wakes: [...new Map(wakes.map((wake) => [`${wake.queue} ${wake.id}`, wake])).values()],
    };
  }

  protected override async load<T>(collection: Collection<T>, ids: string[]): Promise<Loaded<T>[]> {
    const unseen = ids.filter((id) => !this.seen.has(recordKey(collection, id)));
    for (const [i, loaded] of (await super.load(collection, unseen)).entries()) {
      const key = recordKey(collection, unseen[i] ?? "");
      if (!this.seen.has(key)) this.seen.set(key, loaded);
    }
    return ids.map((id) => {
      const key = recordKey(collection, id);
      const change = this.changes.get(key);
      return change ? { stamp: "", record: change.record as T | undefined } : this.original<T>(key);
    });
  }

  /** A key holds its collection's name, so what was read under it has that collection's type. */
  private original<T>(key: string): Loaded<T> {
    if (!this.seen.has(key)) this.seen.set(key, { stamp: "" });
    return this.seen.get(key) as Loaded<T>;
  }

  private change<T>(collection: Collection<T>, id: string, record: T | undefined): void {
    const key = recordKey(collection, id);
    const { record: before, unreadable } = this.original<T>(key);
    if (unreadable) throw unreadable;
    if (record !== undefined && collection.announces) {
      const pending = this.changes.get(key);
      const latest = pending ? (pending.record as T | undefined) : before;
      this.announcements.push(...collection.announces(record, latest));
    }
    if (record === before) {
      this.changes.delete(key);
      return;
    }
    this.changes.set(key, {
      record,
      writes: () => [
        record === undefined
          ? { kind: "delete", key }
          : { kind: "put", key, json: JSON.stringify(record), isAtRest: collection.isAtRest?.(record) },
        ...indexWrites(collection, id, before, record),
        ...counterWrites(collection, before, -1),
        ...counterWrites(collection, record, 1),
      ],
      wakes: () => (record === undefined ? [] : (collection.wakes?.(record, before) ?? [])),
    });
  }
}

function indexWrites<T>(collection: Collection<T>, id: string, before: T | undefined, after: T | undefined): Write[] {
  const entriesOf = (record: T | undefined) =>
    (record === undefined ? [] : (collection.indexes?.(record) ?? [])).map((entry) => ({
      key: indexKey(entry.index),
      member: indexMember(entry, id),
    }));
  const [old, current] = [entriesOf(before), entriesOf(after)];
  const onlyIn = (these: typeof old, others: typeof old) =>
    these.filter(({ key, member }) => !others.some((other) => other.key === key && other.member === member));
  return [
    ...onlyIn(old, current).map((entry): Write => ({ kind: "unindex", ...entry })),
    ...onlyIn(current, old).map((entry): Write => ({ kind: "index", ...entry })),
  ];
}

function counterWrites<T>(collection: Collection<T>, record: T | undefined, sign: number): Write[] {
  return (record === undefined ? [] : (collection.counters?.(record) ?? [])).map(({ counter, field, amount }) => {
    // Redis would fail half-way through the script, and it has no rollback.
    if (!Number.isSafeInteger(amount)) throw new RangeError(`The counter ${counter} cannot change by ${amount}`);
    return { kind: "count", key: counterKey(counter), field, by: sign * amount };
  });
}

function mergeCounts(writes: Write[]): Write[] {
  const counts = new Map<string, Write & { kind: "count" }>();
  for (const write of writes) {
    if (write.kind !== "count") continue;
    const name = JSON.stringify([write.key, write.field]);
    counts.set(name, { ...write, by: write.by + (counts.get(name)?.by ?? 0) });
  }
  return [...writes.filter(({ kind }) => kind !== "count"), ...[...counts.values()].filter(({ by }) => by !== 0)];
}
