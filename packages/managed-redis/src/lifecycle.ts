import { existsSync, readFileSync, renameSync, statSync } from "node:fs";
import type { Redis } from "ioredis";
import { looksTorn, repairTornEnd } from "./append-only-file.ts";
import { runningServer } from "./choose-server.ts";
import { askToShutDown, readInfo } from "./client.ts";
import { ManagedRedisError } from "./errors.ts";
import { lastLines } from "./programs.ts";
import { logPathOf, type Server } from "./server.ts";
import { allowPortableSnapshots } from "./snapshots.ts";
import { pause, waitUntil } from "./wait.ts";

/** How long a running server may say nothing. One that says it is loading can take as long as it needs. */
const SILENCE_TIMEOUT_MS = 30_000;
const SHUTDOWN_TIMEOUT_MS = 5_000;
/** Time for Redis to notice connections that were closed just now. */
const HANG_UP_GRACE_MS = 250;
/** Enough for a repair, and for a server that is killed as it starts. */
const START_ATTEMPTS = 3;
const LARGEST_LOG_BYTES = 2 ** 20;

/** Returns a client of the server once it has loaded its data, starting it if need be. */
export async function bringUp(server: Server, folder: string, notify: (message: string) => void): Promise<Redis> {
  const running = await whenReady(server, folder);
  if (running) return running;
  if (await runningServer(folder)) throw new ManagedRedisError(`A Redis at another address now serves ${folder}.`);

  const log = logPathOf(folder);
  if ((statSync(log, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG_BYTES) renameSync(log, `${log}.old`);
  // Reading all the data would slow every start, so it is left until there is a sign of damage.
  if (looksTorn(folder)) repairTornEnd(folder, notify);
  for (let attempt = 0; attempt < START_ATTEMPTS; attempt++) {
    await server.start();
    const started = await whenReady(server, folder);
    if (started) return started;
    await server.remove();
    repairTornEnd(folder, notify);
  }

  const lastWords = existsSync(log) ? lastLines(readFileSync(log, "utf8")) : "";
  const advice = /reading the append only file/.test(lastWords)
    ? ` Its data is damaged: restore a backup, or delete ${folder} to start empty.`
    : "";
  throw new ManagedRedisError(`Redis exited as it started.${advice} Its log, ${log}, ends: ${lastWords || "(empty)"}`);
}

/** Waits until the server is ready, or returns nothing once it is gone. */
async function whenReady(server: Server, folder: string): Promise<Redis | undefined> {
  const startMs = performance.now();
  let heardAtMs = startMs;
  for (;;) {
    const client = server.connect();
    const loading = await readInfo(client, "persistence", "loading");
    if (loading === 0) {
      // Without them a start is only slower.
      await allowPortableSnapshots(client).catch(() => {});
      return client;
    }
    client.disconnect();
    if (loading) heardAtMs = performance.now();
    else if (!(await server.isRunning())) return undefined;
    if (performance.now() - heardAtMs > SILENCE_TIMEOUT_MS) {
      throw new ManagedRedisError(`The Redis in ${folder} is running but does not answer. End it and try again.`);
    }
    await pause(startMs);
  }
}

/** Killing a server that will not go loses nothing, since every acknowledged write is on disk. */
export async function shutDown(server: Server): Promise<void> {
  await askToShutDown(server.connect());
  await waitUntil(async () => !(await server.isRunning()), SHUTDOWN_TIMEOUT_MS);
  await server.remove();
}

/** A server that runs but will not say counts as used. */
export async function isUsed(server: Server): Promise<boolean> {
  const client = server.connect();
  const isAlone = async () => (await readInfo(client, "clients", "connected_clients")) === 1;
  const unused = (await isAlone()) || !(await server.isRunning()) || (await waitUntil(isAlone, HANG_UP_GRACE_MS));
  client.disconnect();
  return !unused;
}
