import type { z } from "zod";
import type { UnreadableRecordError } from "./errors.ts";

/**
 * One kind of record. Its indexes, counters and wake-ups are functions of the record,
 * so a commit keeps them true and no caller can forget one.
 */
export interface Collection<T> {
  name: string;
  schema: z.ZodType<T>;
  /** Build an id that holds users' text with `joinKey`. */
  idOf(record: T): string;
  /** It holds nothing that cannot be made again, so an unreadable record counts as absent. */
  isReplaceable?: boolean;
  /** It is read far more often than it changes, so readers share one parsed copy, which is frozen. */
  isReadOften?: boolean;
  compression?: Compression<T>;
  /** Its changes are logged at debug level. */
  statusOf?(record: T): string;
  indexes?(record: T): IndexEntry[];
  counters?(record: T): CounterEntry[];
  /** Who must look at what, now that `record` was created or has changed. */
  wakes?(record: T, before: T | undefined): Wake[];
  /** The change marks that this change renews. See `Reader.changeMark`. */
  marks?(record: T, before: T | undefined): string[];
  /** What a journal is told of this change. It is asked at each put, so two steps in one commit are both told. */
  announces?(record: T, before: T | undefined): Announcement[];
}

/** For records that are only kept, among very many. */
interface Compression<T> {
  appliesTo(record: T): boolean;
  /**
   * Up to 3 KB of text that the records are likely to hold, since one is too short to compress well alone.
   * It is part of the stored format: a record opens only with the dictionary that it was compressed against.
   */
  dictionary: Buffer;
}

/** A change of a record's status. A new record has no `from`, and a deleted one no `to`. */
export interface Transition {
  collection: string;
  id: string;
  from?: string;
  to?: string;
}

export interface Announcement {
  journal: string;
  /** Tells the journal's reader what `value` is. */
  kind: string;
  value: unknown;
}

export interface IndexEntry {
  index: string;
  /** Sorts by bytes, then by id. Use `sortableNumber` for numbers. */
  order?: string;
}

export interface CounterEntry {
  counter: string;
  field: string;
  /** A whole number. */
  amount: number;
}

export interface Wake {
  queue: string;
  id: string;
}

export function defineCollection<T>(collection: Collection<T>): Collection<T> {
  return collection;
}

/** What a read found: `record` is absent both when nothing is stored and when what is stored is unreadable. */
export interface Loaded<T> {
  stamp: string;
  record?: T;
  unreadable?: UnreadableRecordError;
}
