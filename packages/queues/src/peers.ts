import { randomUUID } from "node:crypto";
import { connectTo } from "./redis-connection.ts";

const CHANNEL = "slipway:peers";

/**
 * Calls `onPeer` when another Slipway process turns out to use this Redis, whichever of the two came first.
 * Each listens on one channel and then speaks on it, so a newcomer counts the others, and they hear it.
 */
export function watchForPeers(url: string, onPeer: () => void): { close(): void } {
  const self = randomUUID();
  // Only protocol 3 lets a connection that listens also speak.
  const redis = connectTo(url, { protocol: 3, autoResubscribe: false });
  redis.on("message", (_channel, sender) => sender === self || onPeer());
  redis.on("ready", async () => {
    try {
      await redis.subscribe(CHANNEL);
      if ((await redis.publish(CHANNEL, self)) > 1) onPeer();
    } catch (error) {
      // A Redis that forbids channels cannot say, so assume that there are others.
      if (error instanceof Error && error.name === "ReplyError") onPeer();
    }
  });
  return { close: () => redis.disconnect() };
}
