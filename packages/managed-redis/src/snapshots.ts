import { closeSync, existsSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Redis } from "ioredis";
import { manifestPathOf } from "./append-only-file.ts";

export const OLDEST_VERSION = "6.2";
/** How a snapshot of Redis 7.2, or of Valkey 7 or 8, begins. Redis 7.0 cannot read it. */
const FORMAT_11 = "REDIS0011";

/**
 * When Redis compacts its file it may write a snapshot, which loads three times faster than plain commands do. That is
 * allowed only in the formats that every later Redis and Valkey reads, so that a folder is never tied to one of them.
 */
export async function allowPortableSnapshots(client: Redis): Promise<void> {
  if (writesPortableSnapshots(await client.info("server"))) await client.config("SET", "aof-use-rdb-preamble", "yes");
}

/** Every Valkey gives its Redis version as 7.2. */
export function writesPortableSnapshots(serverInfo: string): boolean {
  const valkeyMajor = Number(/^valkey_version:(\d+)/m.exec(serverInfo)?.[1] ?? 0);
  return /^redis_version:7\.[02]\./m.test(serverInfo) && valkeyMajor <= 8;
}

/** Redis 6 does not see the files of a later one, and would start empty beside them. */
export function oldestVersionFor(folder: string): string {
  const manifest = manifestPathOf(folder);
  if (!existsSync(manifest)) return OLDEST_VERSION;
  const name = /^file ([\w.-]+) .*\btype b\b/m.exec(readFileSync(manifest, "utf8"))?.[1];
  return name && startOf(join(manifest, "..", name)) === FORMAT_11 ? "7.2" : "7.0";
}

function startOf(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const start = Buffer.alloc(FORMAT_11.length);
  const file = openSync(path, "r");
  try {
    readSync(file, start);
    return start.toString("latin1");
  } finally {
    closeSync(file);
  }
}
