import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { DataFolderError, hasCode, unusableFolder } from "./errors.ts";
import { makeDataFolder, socketFolder } from "./folder.ts";
import { isListening } from "./is-listening.ts";

export interface Lock {
  release(): Promise<void>;
}

/** Makes the folder and claims it, until `release` or the end of this process. */
export async function lockDataFolder(dataDir: string): Promise<Lock> {
  let lock: Lock | undefined;
  try {
    lock = await tryLock(makeDataFolder(dataDir));
  } catch (cause) {
    throw unusableFolder(dataDir, cause);
  }
  if (lock) return lock;
  throw new DataFolderError(`The data folder ${dataDir} is in use by another Slipway. Stop it, or use another folder.`);
}

/**
 * Takes the folder's lock, or returns nothing if it is held.
 *
 * The lock is a directory with the holder's listening socket in it, so the kernel tells whether the holder lives.
 * A claim renames its own directory into place, which succeeds only over a missing or empty one. No socket's name is
 * used twice, so clearing away a dead holder can never remove its successor.
 */
export async function tryLock(folder: string): Promise<Lock | undefined> {
  const shortFolder = socketFolder(folder);
  const id = randomBytes(6).toString("hex");
  const claim = join(folder, `lock-${id}`);
  const lock = join(folder, "lock");
  const server = createServer((socket) => socket.destroy()).unref();
  // Failing to accept a caller's probe does not weaken the lock.
  server.on("error", () => {});

  mkdirSync(claim, { mode: 0o700 });
  try {
    await once(server.listen(join(shortFolder, `lock-${id}`, id)), "listening");
    while (!renameOverEmpty(claim, lock)) {
      for (const holder of readdirSync(lock)) {
        if (await isListening({ path: join(shortFolder, "lock", holder) })) {
          server.close();
          return undefined;
        }
        rmSync(join(lock, holder), { force: true, recursive: true });
      }
    }
  } catch (error) {
    server.close();
    throw error;
  } finally {
    rmSync(claim, { force: true, recursive: true });
  }

  return {
    async release() {
      server.close();
      rmSync(join(lock, id), { force: true });
    },
  };
}

function renameOverEmpty(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (hasCode(error, "ENOTEMPTY", "EEXIST")) return false;
    throw error;
  }
}
