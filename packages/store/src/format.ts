import { z } from "zod";
import { defineCollection } from "./collection.ts";
import { DataFormatError } from "./errors.ts";
import { lockedFolderOf } from "./lease.ts";
import type { Reader } from "./reader.ts";
import type { Store } from "./store.ts";

/** Takes stored data from one format to the next. It may be cut short and run again, so it must be idempotent. */
export type Migration = (store: Store) => Promise<void>;

const locationSchema = z.object({ host: z.string(), path: z.string(), inode: z.string().optional() });
type Location = z.infer<typeof locationSchema>;

/** The folder that holds a store's data, if Slipway runs its Redis. */
export interface StoreFolder {
  location: Location;
  isCopyOf(last: Location, storeId: string): boolean;
}

const formats = defineCollection({
  name: "format",
  // Loose, so that any later version can still be told apart.
  schema: z.looseObject({
    version: z.int().min(1),
    storeId: z.string(),
    originalId: z.string().optional(),
    location: locationSchema.optional(),
  }),
  idOf: () => "current",
});

/**
 * Brings the data to this version's format, and gives the id that marks all that this store creates.
 * Migration `n` takes format `n + 1` to `n + 2`.
 */
export async function openData(store: Store, migrations: Migration[]): Promise<{ storeId: string }> {
  const supported = migrations.length + 1;
  const { version, storeId } = await store.transact(
    async (tx) =>
      (await tx.get(formats, "current")) ?? tx.put(formats, { version: supported, storeId: newStoreId(store) }),
  );
  if (version > supported) {
    throw new DataFormatError(
      `The data is in format ${version}, and this Slipway reads up to format ${supported}. Upgrade Slipway, or use other data.`,
    );
  }
  for (const [i, migrate] of migrations.entries()) {
    const target = i + 2;
    if (target <= version) continue;
    await migrate(store);
    await store.update(formats, "current", (format) => ({ ...format, version: Math.max(format.version, target) }));
  }
  return { storeId };
}

/**
 * Records which folder holds the opened data. In a copy of that folder the store takes a new id, and so owns nothing
 * that the original made: no container, network or volume.
 */
export function settleIn(store: Store, folder: StoreFolder): Promise<{ storeId: string; copyOf?: string }> {
  return store.transact(async (tx) => {
    const format = await tx.get(formats, "current");
    if (!format) throw new DataFormatError("The data has not been opened.");
    const last = format.location ?? (await lastEngineOwner(tx));
    const copyOf = last && folder.isCopyOf(last, format.storeId) ? last.path : undefined;
    const storeId = copyOf ? newStoreId(store) : format.storeId;
    const originalId = format.originalId ?? (copyOf && format.storeId);
    tx.put(formats, { ...format, storeId, originalId, location: folder.location });
    return { storeId, copyOf };
  });
}

/** The id that the store was made with. A copy keeps it, so it can name files that are copied along. */
export async function originalStoreId(reader: Reader): Promise<string> {
  const format = await reader.get(formats, "current");
  if (!format) throw new DataFormatError("The data has not been opened.");
  return format.originalId ?? format.storeId;
}

/** Data that has no location yet names its folder in the engine's lease, as `host:path`. */
async function lastEngineOwner(reader: Reader): Promise<Location | undefined> {
  const [, host, path] = /^([^:]*):(.+)$/s.exec((await lockedFolderOf(reader, "engine")) ?? "") ?? [];
  return host !== undefined && path ? { host, path } : undefined;
}

const newStoreId = (store: Store) => store.newId().replaceAll("-", "").slice(0, 12);
