import type { BullmqTransport } from "./bullmq-transport.ts";
import { watchForPeers } from "./peers.ts";
import { ignore } from "./redis-connection.ts";
import type { Message, Transport } from "./transport.ts";

interface Receiver {
  queue: string;
  accept(message: Message): Promise<void>;
  shared?: { close(): Promise<void> };
}

/**
 * Carries messages through BullMQ once several processes share the Redis. Until then there is nobody to share work
 * with, so a message goes straight to this process's own worker, which spares each hop three synced writes.
 */
export class RedisTransport implements Transport {
  private readonly url: string;
  private readonly receivers = new Set<Receiver>();
  private readonly peers: { close(): void };
  private sharing: Promise<void> | undefined;
  private bullmq: BullmqTransport | undefined;

  constructor(url: string) {
    this.url = url;
    this.peers = watchForPeers(url, () => {
      this.sharing ??= this.share();
    });
  }

  send(queue: string, message: Message): void {
    if (this.bullmq?.isReady) this.bullmq.send(queue, message);
    else for (const receiver of this.receivers) if (receiver.queue === queue) receiver.accept(message).catch(ignore);
  }

  receive(queue: string, accept: Receiver["accept"]): { close(): Promise<void> } {
    const receiver: Receiver = { queue, accept, shared: this.bullmq?.receive(queue, accept) };
    this.receivers.add(receiver);
    return {
      close: async () => {
        this.receivers.delete(receiver);
        await receiver.shared?.close();
      },
    };
  }

  async close(): Promise<void> {
    this.peers.close();
    await this.sharing;
    await this.bullmq?.close();
  }

  private async share(): Promise<void> {
    const { BullmqTransport } = await import("./bullmq-transport.ts");
    const bullmq = new BullmqTransport(this.url);
    for (const receiver of this.receivers) receiver.shared = bullmq.receive(receiver.queue, receiver.accept);
    this.bullmq = bullmq;
  }
}
