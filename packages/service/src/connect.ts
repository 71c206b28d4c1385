import type { Settings } from "@slipway/config";
import { type ManagedRedis, openManagedRedis, type RedisFolder } from "@slipway/managed-redis";
import { MIGRATIONS } from "@slipway/migrations";
import { BullmqTransport, relayTo } from "@slipway/queues";
import { openData, RedisBackend, Store, StoreUnavailableError, settleIn } from "@slipway/store";
import type { RedisHealth } from "./admin.ts";
import type { Cleanups } from "./cleanups.ts";
import type { Log } from "./log.ts";
import type { AppContext } from "./module.ts";
import { StartupError } from "./startup-error.ts";

export interface Connection {
  context: Pick<AppContext, "store" | "storeId" | "transport" | "settings" | "log">;
  redisHealth(): Promise<RedisHealth>;
}

/** Opens the store and the queues, on the given Redis or else on the data folder's own. */
export async function connect(
  settings: Settings,
  log: Log,
  cleanups: Cleanups,
  soleUser: boolean,
): Promise<Connection> {
  let url = settings.redisUrl;
  let managed: ManagedRedis | undefined;
  if (url === undefined) {
    const redis = await openManagedRedis({
      dataDir: settings.dataDir,
      ephemeral: settings.ephemeral,
      notify: log.info,
    });
    cleanups.add(() => (soleUser ? redis.stop() : redis.stopIfUnused()));
    managed = redis;
    url = redis.url;
  }

  // A password may stand before the host, or in the query.
  const shownUrl = url.startsWith("/") ? url : url.replace(/\/\/.*@/, "//").replace(/\?.*/, "");
  const storage = {
    // A stop acknowledges no call, and without its commits it would leave containers running.
    writeObstacle: () => (cleanups.hasBegun ? undefined : managed?.folder.writeObstacle()),
    outageCause: () => managed?.folder.outageCause(),
  };
  const backend = await RedisBackend.connect(url, { onDisconnected: () => managed?.revive(), storage }).catch(
    (error) => {
      if (!(error instanceof StoreUnavailableError)) throw error;
      throw new StartupError(`Cannot use Redis at ${shownUrl}: ${error.message}`);
    },
  );
  cleanups.add(() => backend.close());
  const gaps = managed ? [] : await backend.durabilityGaps();
  if (gaps.length > 0) log.warn(`Redis at ${shownUrl} can lose accepted work in a crash. Set: ${gaps.join(", ")}.`);

  const transport = new BullmqTransport(url);
  cleanups.add(() => transport.close());
  const store = new Store(backend, {
    relay: relayTo(transport),
    onUnreadable: (error) => log.warn(error.message),
    onTransition: log.isDebug
      ? ({ collection, id, from, to }) => log.debug(`${collection} ${from ?? "new"} -> ${to ?? "deleted"}`, { id })
      : undefined,
  });
  const opened = await openData(store, MIGRATIONS);
  const storeId = managed ? await claimFolder(store, managed.folder, log) : opened.storeId;
  return {
    context: { store, storeId, transport, settings, log },
    redisHealth: () =>
      backend.ping().then(
        () => ({ available: true }),
        () => ({ available: false, detail: storage.outageCause() }),
      ),
  };
}

/** Gives the store's id, which is a new one in a copy of another folder. */
async function claimFolder(store: Store, folder: RedisFolder, log: Log): Promise<string> {
  const { storeId, copyOf } = await settleIn(store, folder);
  folder.markAs(storeId);
  if (copyOf) log.info(`The data folder is a copy of ${copyOf}, whose containers and volumes it leaves alone.`);
  return storeId;
}
