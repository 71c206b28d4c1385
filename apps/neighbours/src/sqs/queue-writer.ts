import type { Store, Transaction } from "@slipway/store";
import { type Queue, requireQueue } from "./queue.ts";

/** Runs the transactions that change a queue's messages. */
export class QueueWriter {
  readonly #store: Store;
  /** By FIFO queue: the last transaction in line. */
  readonly #lines = new Map<string, Promise<unknown>>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** A FIFO queue's take turns, since they share their group's record and the slower kind would always lose. */
  transact<T>(queueId: string, work: (tx: Transaction, queue: Queue) => Promise<T>): Promise<T> {
    const run = () => this.#store.transact(async (tx) => work(tx, await requireQueue(tx, queueId)));
    if (!queueId.endsWith(".fifo")) return run();
    const turn = this.#lines.get(queueId)?.then(run, run) ?? run();
    const leave = () => this.#lines.get(queueId) === turn && this.#lines.delete(queueId);
    this.#lines.set(queueId, turn);
    turn.then(leave, leave);
    return turn;
  }
}
