import type { Transport } from "@slipway/queues";

const CHANNEL = "sqs-arrivals";

/** The receives that wait in this process. Any process wakes them. A wake-up that a crash loses costs them their wait. */
export class LongPolls {
  readonly #transport: Transport;
  readonly #listener: { close(): void };
  /** By queue. */
  readonly #waiting = new Map<string, Set<() => void>>();
  isClosed = false;

  constructor(transport: Transport) {
    this.#transport = transport;
    this.#listener = transport.listen(CHANNEL, (queueId) => this.wakeHere(queueId));
  }

  /** For after a commit that may have made a message due sooner. */
  wake(queueId: string): void {
    this.#transport.broadcast(CHANNEL, queueId);
  }

  /** Those of one queue, or else all. */
  wakeHere(queueId?: string): void {
    const sets = queueId === undefined ? this.#waiting.values() : [this.#waiting.get(queueId) ?? []];
    for (const waiters of sets) for (const wake of waiters) wake();
  }

  /** `woken` hears of all that happens after `look` begins, so nothing can slip in between a look and the wait. */
  async watching<T>(queueId: string, signal: AbortSignal | undefined, look: (woken: Promise<void>) => Promise<T>) {
    let wake = () => {};
    const woken = new Promise<void>((resolve) => {
      wake = () => resolve();
    });
    const waiters = this.#waiting.get(queueId) ?? new Set();
    this.#waiting.set(queueId, waiters.add(wake));
    signal?.addEventListener("abort", wake);
    try {
      return await look(woken);
    } finally {
      signal?.removeEventListener("abort", wake);
      waiters.delete(wake);
      if (waiters.size === 0) this.#waiting.delete(queueId);
    }
  }

  close(): void {
    this.isClosed = true;
    this.#listener.close();
    this.wakeHere();
  }
}
