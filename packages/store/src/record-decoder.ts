import { STAMP_LENGTH } from "./backend.ts";
import type { Collection, Loaded } from "./collection.ts";
import { UnreadableRecordError } from "./errors.ts";
import { unpack } from "./packing.ts";

const MOST_REMEMBERED = 256;
const LONGEST_REMEMBERED = 16_384;

/** By key. An entry counts only while Redis gives the very same text, so it is never stale. */
const remembered = new Map<string, { stored: string; collection: unknown; loaded: Loaded<unknown> }>();

export function decodeRecord<T>(collection: Collection<T>, key: string, stored: string | null): Loaded<T> {
  if (stored === null) return { stamp: "" };
  if (!collection.isReadOften) return parse(collection, key, stored);
  const known = remembered.get(key);
  // The same collection parsed it, so it has that collection's type.
  if (known?.stored === stored && known.collection === collection) return known.loaded as Loaded<T>;
  const loaded = parse(collection, key, stored);
  freezeDeeply(loaded.record);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  if (stored.length <= LONGEST_REMEMBERED) remembered.set(key, { stored, collection, loaded });
  return loaded;
}

function parse<T>(collection: Collection<T>, key: string, stored: string): Loaded<T> {
  const stamp = stored.slice(0, STAMP_LENGTH);
  try {
    const json = unpack(stored.slice(STAMP_LENGTH), collection.compression?.dictionary);
    return { stamp, record: collection.schema.parse(JSON.parse(json)) };
  } catch (cause) {
    return { stamp, unreadable: new UnreadableRecordError(key, cause) };
  }
}

function freezeDeeply(value: unknown): void {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(freezeDeeply);
}
