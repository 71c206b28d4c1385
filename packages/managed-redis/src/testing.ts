import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { redisFolderOf } from "./folder.ts";
import { openManagedRedis } from "./managed-redis.ts";
import { isNativeRunning, killGroup, NativeServer, nativePid } from "./native-server.ts";
import { waitUntil } from "./wait.ts";

export interface TestRedis {
  url: string;
  dataDir: string;
  /** Sends SIGKILL, and waits until the server is gone. */
  kill(): Promise<void>;
  revive(): Promise<void>;
  /** Stops the server and deletes its folder. */
  stop(): Promise<void>;
}

/** A managed Redis in a fresh temporary folder. */
export async function startTestRedis(): Promise<TestRedis> {
  const dataDir = await mkdtemp(join(tmpdir(), "slipway-redis-"));
  const redis = await openManagedRedis({ dataDir, notify: () => {} });
  return {
    url: redis.url,
    dataDir,
    async kill() {
      const pid = redisPidOf(dataDir);
      if (pid) killGroup(pid);
      await waitUntil(() => !isNativeRunning(redisFolderOf(dataDir)), 30_000);
    },
    revive: redis.revive,
    async stop() {
      await redis.stop();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}

/** The process that serves the folder now. There is none if Redis runs in a container. */
export function redisPidOf(dataDir: string): number | undefined {
  return nativePid(redisFolderOf(dataDir));
}

/** Where that process answers. */
export function redisUrlOf(dataDir: string): string | undefined {
  return redisPidOf(dataDir) === undefined ? undefined : new NativeServer(redisFolderOf(dataDir)).url;
}
