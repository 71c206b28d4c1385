/**
 * The storage that a `Store` needs: records, sorted indexes, counters and an outbox, changed only by `commit`.
 * Redis provides it in production; the simulator provides it in memory.
 */
export interface Backend {
  /** The backend's own clock. Every deadline is read against it. */
  nowMs(): number;
  read(keys: string[]): Promise<(string | null)[]>;
  /** Members of an index in byte order. */
  range(key: string, bounds: RangeBounds, limit: number): Promise<readonly string[]>;
  /** The keys that begin with this, which has no wildcard. It looks at every key. */
  keys(prefix: string): Promise<string[]>;
  size(key: string): Promise<number>;
  counters(key: string): Promise<Map<string, number>>;
  /** Applies all of the writes, or none and gives the key of the guard that failed. Safe to repeat. */
  commit(commit: Commit): Promise<{ failedGuard?: string }>;
  /** Takes the outbox entries that are due by `dueByMs`, and makes them due again at `redeliverAtMs`. */
  claim(key: string, dueByMs: number, redeliverAtMs: number, limit: number): Promise<Claim>;
  /** Deletes at once every key of ours, except those that begin with one of `kept`. */
  erase(kept: string[]): Promise<void>;
}

export interface RangeBounds {
  lower?: { member: string; inclusive: boolean };
  /** Exclusive. */
  upper?: string;
  reverse: boolean;
}

export interface Commit {
  /** `STAMP_LENGTH` characters. It stamps each record written, and is the token of each wake-up. */
  id: string;
  guards: Guard[];
  /** At most one for each record, and for each member of an index. */
  writes: Write[];
}

/** A stored record is the id of the commit that wrote it, followed by JSON, which may be packed. */
export const STAMP_LENGTH = 16;

export type Guard =
  /** An empty stamp means that the record must not exist. */
  { kind: "stamp"; key: string; stamp: string } | { kind: "size"; key: string; size: number };

export type Write =
  /** With a dictionary, the backend may store the JSON packed. */
  | { kind: "put"; key: string; json: string; dictionary?: Buffer }
  | { kind: "delete"; key: string }
  | { kind: "index" | "unindex"; key: string; member: string }
  | { kind: "count"; key: string; field: string; by: number }
  /** An entry that is already due sooner keeps its time, but takes the new token. */
  | { kind: "wake"; key: string; id: string; dueAtMs: number }
  /** Clears an entry unless a later wake-up has changed its token. */
  | { kind: "settle"; key: string; id: string; token: string };

export interface Claim {
  entries: { id: string; token: string }[];
  nextDueAtMs?: number;
}
