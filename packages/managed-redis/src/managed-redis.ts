import type { Redis } from "ioredis";
import { chooseServer } from "./choose-server.ts";
import { askToShutDown } from "./client.ts";
import { diskIsFull, isDiskFull } from "./disk-space.ts";
import { DataFolderError, hasCode, ManagedRedisError, messageOf, unusableFolder } from "./errors.ts";
import { makeRedisFolder } from "./folder.ts";
import { bringUp, isUsed, shutDown } from "./lifecycle.ts";
import { tryLock } from "./lock.ts";
import { RedisFolder } from "./redis-folder.ts";
import type { Server } from "./server.ts";
import { pause } from "./wait.ts";

const LOCK_NOTICE_MS = 5_000;
/** After a failed revival, so that a Redis that cannot start is not launched ten times a second. */
const REVIVE_BACKOFF_MS = 1_000;

export interface ManagedRedisOptions {
  dataDir: string;
  /** The data need not outlast the last stop. */
  ephemeral?: boolean;
  /** Takes a line for the user. */
  notify(message: string): void;
}

export interface ManagedRedis {
  /** For ioredis: the path of a Unix socket, or a `redis://` URL if Redis runs in a container. */
  url: string;
  folder: RedisFolder;
  /** Restarts Redis at the same `url` if it has died. Never rejects, and does nothing after either stop. */
  revive(): Promise<void>;
  /** Shuts Redis down, and waits until it is gone. */
  stop(): Promise<void>;
  /** Stops Redis unless a client is connected. Another `ManagedRedis` that is open on the folder counts as one. */
  stopIfUnused(): Promise<void>;
}

/** Attaches to the Redis that serves the folder, or starts one. Resolves when it has loaded its data. */
export async function openManagedRedis(options: ManagedRedisOptions): Promise<ManagedRedis> {
  const { dataDir, ephemeral = false, notify } = options;
  try {
    const path = makeRedisFolder(dataDir);
    if (isDiskFull(path)) throw new DataFolderError(diskIsFull(dataDir));
    return await exclusively(path, notify, async () => {
      const server = await chooseServer(path, ephemeral, notify);
      const presence = await bringUp(server, path, notify);
      return manage(server, presence, new RedisFolder(dataDir, path), notify);
    });
  } catch (error) {
    const isExplained = error instanceof ManagedRedisError || error instanceof DataFolderError;
    throw isExplained ? error : unusableFolder(dataDir, error);
  }
}

/** `presence` stays open so that no other process finds Redis unused before our caller has connected. */
function manage(server: Server, presence: Redis, folder: RedisFolder, notify: (message: string) => void): ManagedRedis {
  let stopped = false;
  let stopping: Promise<void> | undefined;
  let reviving: Promise<void> | undefined;
  let failedAtMs: number | undefined;

  async function restart(): Promise<void> {
    try {
      // Redis would only exit again, or start empty. Each call that fails meanwhile says why.
      if (folder.writeObstacle()) return;
      await exclusively(folder.path, notify, async () => {
        if (stopped) return;
        presence.disconnect();
        presence = await bringUp(server, folder.path, notify);
      });
      failedAtMs = undefined;
    } catch (error) {
      if (failedAtMs === undefined) notify(`Redis could not be restarted: ${messageOf(error)}`);
      failedAtMs = performance.now();
    }
  }

  async function leave(shouldStop: () => Promise<boolean>): Promise<void> {
    stopped = true;
    await reviving;
    const isInPlace = folder.isInPlace();
    folder.close();
    if (!isInPlace) {
      // The lock and the socket went with the folder, but the server may still be there.
      await server.abandon();
      return askToShutDown(presence);
    }
    presence.disconnect();
    const stopServer = async () => {
      if (await shouldStop()) await shutDown(server);
    };
    // On a full disk no lock can be made, by this process or by another.
    await exclusively(folder.path, notify, stopServer).catch((error) => {
      if (!hasCode(error, "ENOSPC", "EDQUOT")) throw error;
      return stopServer();
    });
  }

  return {
    url: server.url,
    folder,
    async revive() {
      if (stopped || (failedAtMs !== undefined && performance.now() - failedAtMs < REVIVE_BACKOFF_MS)) return;
      reviving ??= restart().finally(() => {
        reviving = undefined;
      });
      await reviving;
    },
    stop() {
      // Only once: by a second call, the folder's Redis may be somebody else's.
      stopping ??= leave(async () => true);
      return stopping;
    },
    stopIfUnused: () => stopping ?? leave(async () => !(await isUsed(server))),
  };
}

/** Processes that share a folder take turns to start and stop its Redis. */
async function exclusively<T>(folder: string, notify: (message: string) => void, work: () => Promise<T>): Promise<T> {
  const startMs = performance.now();
  let notified = false;
  let lock = await tryLock(folder);
  while (!lock) {
    if (!notified && performance.now() - startMs > LOCK_NOTICE_MS) {
      notify(`Waiting for another process that is starting or stopping the Redis in ${folder}.`);
      notified = true;
    }
    await pause(startMs);
    lock = await tryLock(folder);
  }
  try {
    return await work();
  } finally {
    await lock.release();
  }
}
