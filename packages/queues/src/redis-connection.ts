import { Redis, type RedisOptions } from "ioredis";

export const RECONNECT_MS = 200;

/** Failures here are the outbox's to make up for, and the store's own connection reports an absent Redis. */
export const ignore = () => {};

export function connectTo(url: string, more: Pick<RedisOptions, "protocol" | "autoResubscribe"> = {}): Redis {
  const options = { maxRetriesPerRequest: null, retryStrategy: () => RECONNECT_MS, disconnectTimeout: 0 };
  return new Redis(url, { ...options, ...more }).on("error", ignore);
}
