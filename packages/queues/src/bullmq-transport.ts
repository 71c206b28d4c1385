import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { Grouper } from "./grouper.ts";
import type { Message, Transport } from "./transport.ts";
import { within } from "./within.ts";

/** The data of a BullMQ job. */
interface Delivery {
  messages: Message[];
}

const PREFIX = "slipway:bull";
const RECONNECT_MS = 200;
const MOST_MESSAGES_IN_A_JOB = 100;
/** A new job ends an idle worker's wait at once, so asking Redis more often would only cost time. */
const IDLE_WAIT_SECONDS = 60;
/** BullMQ waits for ever to close while Redis is away. */
const CLOSE_WITHIN_MS = 500;

/** Failures here are the outbox's to make up for, and the store's own connection reports an absent Redis. */
const ignore = () => {};

/**
 * Carries messages as BullMQ jobs, within a process as between processes.
 *
 * A job costs three synced writes: adding, taking and finishing it. So the messages that come while a queue's last job
 * is being added share its next one. All queues share one connection, and each worker has one more, on which it waits.
 * Jobs are not deduplicated, since BullMQ would drop a message while one with the same id is active.
 */
export class BullmqTransport implements Transport {
  private readonly connection: Redis;
  private readonly senders = new Map<string, Queue<Delivery>>();
  private readonly outgoing = new Grouper<{ queue: string; message: Message }, void>(
    MOST_MESSAGES_IN_A_JOB,
    async (group) => {
      await this.senderFor(group[0].queue).add("look", { messages: group.map(({ message }) => message) });
      return group.map(() => ({ status: "fulfilled", value: undefined }));
    },
  );

  constructor(url: string) {
    const options = { maxRetriesPerRequest: null, retryStrategy: () => RECONNECT_MS, disconnectTimeout: 0 };
    this.connection = new Redis(url, options).on("error", ignore);
  }

  send(queue: string, message: Message): void {
    this.outgoing.add(queue, { queue, message }).catch(ignore);
  }

  receive(queue: string, accept: (message: Message) => Promise<void>): { close(): Promise<void> } {
    // A job is done once it is handed over, so one at a time is enough, and stall recovery is only tidying.
    const worker = new Worker<Delivery>(
      queue,
      async ({ data }) => void (await Promise.all(data.messages.map(accept))),
      {
        connection: this.connection,
        prefix: PREFIX,
        drainDelay: IDLE_WAIT_SECONDS,
        runRetryDelay: RECONNECT_MS,
        skipVersionCheck: true,
      },
    );
    worker.on("error", ignore);
    return { close: () => within(CLOSE_WITHIN_MS, worker.close(true).catch(ignore)) };
  }

  /** BullMQ gives a job to one worker, so this is Redis's own publish and subscribe. */
  broadcast(channel: string, id: string): void {
    this.connection.publish(`${PREFIX}:${channel}`, id).catch(ignore);
  }

  listen(channel: string, hear: (id?: string) => void): { close(): void } {
    const subscriber = this.connection.duplicate({ autoResubscribe: false }).on("error", ignore);
    subscriber.on("ready", () => subscriber.subscribe(`${PREFIX}:${channel}`).then(() => hear(), ignore));
    subscriber.on("message", (_channel, id) => hear(id));
    return { close: () => subscriber.disconnect() };
  }

  async close(): Promise<void> {
    await within(CLOSE_WITHIN_MS, Promise.allSettled([...this.senders.values()].map((sender) => sender.close())));
    this.connection.disconnect();
  }

  private senderFor(queue: string): Queue<Delivery> {
    let sender = this.senders.get(queue);
    if (!sender) {
      sender = new Queue<Delivery>(queue, {
        connection: this.connection,
        prefix: PREFIX,
        defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
        streams: { events: { maxLen: 10 } },
        skipVersionCheck: true,
      });
      sender.on("error", ignore);
      this.senders.set(queue, sender);
    }
    return sender;
  }
}
