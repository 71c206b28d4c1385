import type { Backend, Guard, Write } from "./backend.ts";
import type { Announcement, Collection, Loaded, Transition, Wake } from "./collection.ts";
import type { UnreadableRecordError } from "./errors.ts";
import { indexKey, recordKey } from "./keys.ts";
import { Reader } from "./reader.ts";
import { WriteSet } from "./write-set.ts";

interface Change {
  addTo(writes: WriteSet): void;
  transition(): Transition;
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
  private readonly deletedMarks: string[] = [];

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

  deleteChangeMark(name: string): void {
    this.deletedMarks.push(name);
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
    const guards = Array.from(this.seen, ([key, { stamp }]): Guard => ({ kind: "stamp", key, stamp }));
    const writes = new WriteSet();
    for (const change of this.changes.values()) change.addTo(writes);
    for (const wake of this.extraWakes) writes.wake(wake);
    for (const name of this.deletedMarks) writes.deleteMark(name);
    return { guards: guards.concat(this.sizeGuards), writes: writes.writes, wakes: writes.wakes };
  }

  /** For the store alone. */
  transitions(): Transition[] {
    return Array.from(this.changes.values(), (change) => change.transition()).filter(({ from, to }) => from !== to);
  }

  protected override async load<T>(collection: Collection<T>, ids: string[]): Promise<Loaded<T>[]> {
    const keys = ids.map((id) => recordKey(collection, id));
    const unseen = keys.filter((key) => !this.seen.has(key));
    const fetched = unseen.length > 0 ? await this.fetch(collection, unseen) : [];
    for (const [i, loaded] of fetched.entries()) {
      const key = unseen[i] ?? "";
      if (!this.seen.has(key)) this.seen.set(key, loaded);
    }
    return keys.map((key) => {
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
    const statusOf = (value: T | undefined) => (value === undefined ? undefined : collection.statusOf?.(value));
    this.changes.set(key, {
      record,
      addTo: (writes) => writes.change(collection, id, before, record),
      transition: () => ({ collection: collection.name, id, from: statusOf(before), to: statusOf(record) }),
    });
  }
}
