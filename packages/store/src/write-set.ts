import type { Write } from "./backend.ts";
import type { Collection, CounterEntry, IndexEntry, Wake } from "./collection.ts";
import { changeMarkKey, counterKey, indexKey, indexMember, recordKey } from "./keys.ts";

type Count = Write & { kind: "count" };

/** Works out what changes to records mean for indexes, counters and wake-ups. */
export class WriteSet {
  private readonly changes: Write[] = [];
  /** By counter, then by field. */
  private readonly counts = new Map<string, Map<string, Count>>();
  private readonly marks = new Map<string, Write>();
  private readonly distinctWakes = new Map<string, Wake>();

  get writes(): Write[] {
    const counts = [...this.counts.values()].flatMap((fields) => [...fields.values()]);
    return this.changes.concat(
      counts.filter(({ by }) => by !== 0),
      [...this.marks.values()],
    );
  }

  get wakes(): Wake[] {
    return [...this.distinctWakes.values()];
  }

  change<T>(collection: Collection<T>, id: string, before: T | undefined, after: T | undefined): void {
    const key = recordKey(collection, id);
    this.changes.push(after === undefined ? { kind: "delete", key } : putOf(collection, key, after));
    const indexesOf = (record: T | undefined) => (record === undefined ? [] : (collection.indexes?.(record) ?? []));
    const [old, current] = [indexesOf(before), indexesOf(after)];
    this.reindex("unindex", id, old, current);
    this.reindex("index", id, current, old);
    if (before !== undefined) for (const entry of collection.counters?.(before) ?? []) this.count(entry, -1);
    if (after === undefined) return;
    for (const entry of collection.counters?.(after) ?? []) this.count(entry, 1);
    for (const wake of collection.wakes?.(after, before) ?? []) this.wake(wake);
    // The stamp that every put gets is the mark.
    for (const name of collection.marks?.(after, before) ?? [])
      this.marks.set(name, { kind: "put", key: changeMarkKey(name), json: "{}" });
  }

  deleteMark(name: string): void {
    this.marks.set(name, { kind: "delete", key: changeMarkKey(name) });
  }

  wake(wake: Wake): void {
    this.distinctWakes.set(`${wake.queue} ${wake.id}`, wake);
  }

  private reindex(kind: "index" | "unindex", id: string, entries: IndexEntry[], except: IndexEntry[]): void {
    for (const entry of entries) {
      if (except.some(({ index, order = "" }) => index === entry.index && order === (entry.order ?? ""))) continue;
      this.changes.push({ kind, key: indexKey(entry.index), member: indexMember(entry, id) });
    }
  }

  private count({ counter, field, amount }: CounterEntry, sign: number): void {
    // Redis would fail half-way through the script, and it has no rollback.
    if (!Number.isSafeInteger(amount)) throw new RangeError(`The counter ${counter} cannot change by ${amount}`);
    const fields = this.counts.get(counter) ?? new Map<string, Count>();
    const count = fields.get(field) ?? { kind: "count", key: counterKey(counter), field, by: 0 };
    count.by += sign * amount;
    this.counts.set(counter, fields.set(field, count));
  }
}

function putOf<T>({ compression }: Collection<T>, key: string, record: T): Write {
  const dictionary = compression?.appliesTo(record) ? compression.dictionary : undefined;
  return { kind: "put", key, json: JSON.stringify(record), dictionary };
}
