import { Redis, type RedisOptions } from "ioredis";

const REPLY_TIMEOUT_MS = 2_000;

/** A client to ask after a server. It never reconnects, and never keeps this process alive when idle. */
export function connectTo(address: Pick<RedisOptions, "path" | "host" | "port" | "password">): Redis {
  const client = new Redis({
    ...address,
    retryStrategy: null,
    // A server that is still loading its data must be heard to say so.
    enableReadyCheck: false,
    commandTimeout: REPLY_TIMEOUT_MS,
    disconnectTimeout: 0,
    protocol: 2,
  });
  return client.on("error", () => {}).on("connect", () => client.stream.unref());
}

/** A number from INFO, or nothing if the server does not give it. */
export async function readInfo(client: Redis, section: string, field: string): Promise<number | undefined> {
  const text = await client.info(section).catch(() => "");
  const value = new RegExp(`^${field}:(\\d+)`, "m").exec(text)?.[1];
  return value === undefined ? undefined : Number(value);
}

/** Redis answers only to refuse; otherwise it hangs up. */
export async function askToShutDown(client: Redis): Promise<void> {
  await client.shutdown("NOSAVE").catch(() => {});
  client.disconnect();
}
