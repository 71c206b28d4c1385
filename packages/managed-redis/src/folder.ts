import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, realpathSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { hasCode } from "./errors.ts";
import { ignoreInGit } from "./gitignore.ts";

/** macOS allows a socket's path 103 bytes, and the names that we put under a folder take up to 35. */
const LONGEST_FOLDER = 68;

/** By name, since a data folder may be a project's own, with a `redis` folder of the user's in it. */
const REDIS_FILES = [
  ...[".gitignore", "store-id", "container.conf", "appendonly*", "temp-*", "torn-end-*"],
  ...["redis.log*", "redis.pid", "redis.sock", "redis.alive"],
];

/** Makes a private folder, and returns the one path that all its spellings share. */
export function makeDataFolder(dataDir: string): string {
  // One that was there before may hold the user's files too, so there each part of the data hides itself.
  if (mkdirSync(dataDir, { recursive: true, mode: 0o700 })) ignoreInGit(dataDir, ["*"]);
  return realpathSync.native(dataDir);
}

export function makeRedisFolder(dataDir: string): string {
  const folder = redisFolderOf(makeDataFolder(dataDir));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  ignoreInGit(
    folder,
    REDIS_FILES.map((name) => `/${name}`),
  );
  return realpathSync.native(folder);
}

export function inodeOf(path: string): string {
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev}:${ino}`;
}

export function redisFolderOf(dataDir: string): string {
  return join(dataDir, "redis");
}

export function folderId(folder: string): string {
  return createHash("sha256").update(folder).digest("hex").slice(0, 24);
}

/**
 * A path to the folder that can begin a socket's address: short, and with nothing that a URL parser would alter.
 * Call it before each use, since the system may clear the temporary folder at any time.
 */
export function socketFolder(folder: string): string {
  if (suitsSockets(folder)) return folder;
  const uid = process.getuid?.();
  const tail = join(`slipway-${uid}`, folderId(folder));
  const link = join(suitsSockets(join(tmpdir(), tail)) ? tmpdir() : "/tmp", tail);
  const links = join(link, "..");

  mkdirSync(links, { recursive: true, mode: 0o700 });
  const stats = lstatSync(links);
  if (!stats.isDirectory() || stats.uid !== uid || stats.mode & 0o077) {
    throw new Error(`${links} must be a folder that is yours alone (mode 0700); remove it or set TMPDIR.`);
  }
  try {
    symlinkSync(folder, link);
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
  return link;
}

function suitsSockets(path: string): boolean {
  return path.length <= LONGEST_FOLDER && /^\/[\w./-]+$/.test(path);
}
