import type { Commit } from "./backend.ts";
import { pack } from "./packing.ts";

/** Lua passes at most about 8,000 values to a call. Even, so that no pair is split. */
const MOST_OPERANDS = 1_000;

/**
 * A commit as lua/commit.lua reads it. Records, and each index's members, go many to a command, which spares Redis time
 * and its file space. Their order does not matter, since a commit changes each record and member once.
 */
export function toSteps({ id, guards, writes }: Commit, prefix: string): string[] {
  const steps: string[] = [];
  const add = (kind: string, ...operands: string[]) => steps.push(kind, `${operands.length}`, ...operands);
  const addMany = (kind: string, operands: string[], ...lead: string[]) => {
    for (let from = 0; from < operands.length; from += MOST_OPERANDS) {
      add(kind, ...lead, ...operands.slice(from, from + MOST_OPERANDS));
    }
  };

  const absent: string[] = [];
  for (const guard of guards) {
    if (guard.kind === "size") add("size", prefix + guard.key, `${guard.size}`);
    else if (guard.stamp) add("stamp", prefix + guard.key, guard.stamp);
    else absent.push(prefix + guard.key);
  }
  addMany("absent", absent);

  const puts: string[] = [];
  const deletes: string[] = [];
  const indexed = new Map<string, string[]>();
  const unindexed = new Map<string, string[]>();
  for (const write of writes) {
    const { key } = write;
    if (write.kind === "put")
      puts.push(prefix + key, id + (write.dictionary ? pack(write.json, write.dictionary) : write.json));
    else if (write.kind === "delete") deletes.push(prefix + key);
    else if (write.kind === "count") add("count", prefix + key, write.field, `${write.by}`);
    else if (write.kind === "wake") add("wake", prefix + key, write.id, `${write.dueAtMs}`);
    else if (write.kind === "settle") add("settle", prefix + key, write.id, write.token);
    else if (write.kind === "index") listIn(indexed, key).push("0", write.member);
    else listIn(unindexed, key).push(write.member);
  }
  addMany("MSET", puts);
  addMany("DEL", deletes);
  for (const [key, members] of unindexed) addMany("ZREM", members, prefix + key);
  for (const [key, members] of indexed) addMany("ZADD", members, prefix + key);
  return steps;
}

function listIn(lists: Map<string, string[]>, key: string): string[] {
  const list = lists.get(key) ?? [];
  if (list.length === 0) lists.set(key, list);
  return list;
}
