// A record keeps its own timer. A look moves the timer on in the commit that stores the tick's work, so a tick fires
// once, whatever the number of replicas or crashes.
import { type NextLook, QueueWorker } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import type { Collection, IndexEntry, Transaction, Wake } from "@slipway/store";
import { stepTimer, type Timer, type Timetable } from "./timer.ts";

/** Whoever changes its timetable removes its timer, and a look then starts a new one. */
export interface Timed {
  timer?: Timer;
}

const runningTimers = (queue: string) => `timers:${queue}`;

/** For the collection's `indexes`. */
export const timerIndexes = (queue: string, { timer }: Timed): IndexEntry[] =>
  timer?.next ? [{ index: runningTimers(queue) }] : [];

/** For the collection's `wakes`, of a record that should tick. */
export const timerWakes = (queue: string, id: string, { timer }: Timed): Wake[] => (timer ? [] : [{ queue, id }]);

export interface TimerRules<T> {
  queue: string;
  collection: Collection<T>;
  /** Nothing for a record that does not tick. */
  timetableOf(record: T): Timetable | undefined;
  onTick(tx: Transaction, record: T, scheduledAtMs: number): unknown;
  /** Whether it is deleted after its last tick. */
  endsWithTimer?(record: T): boolean;
}

export class TimerWorker<T extends Timed> {
  readonly worker: QueueWorker;
  readonly #context: AppContext;
  readonly #rules: TimerRules<T>;
  readonly #upSinceMs: number;

  constructor(context: AppContext, rules: TimerRules<T>) {
    const { store, transport, log } = context;
    this.#context = context;
    this.#rules = rules;
    this.#upSinceMs = store.nowMs();
    const look = (id: string) => store.transact((tx) => this.#look(tx, id));
    this.worker = new QueueWorker({ store, transport, queue: rules.queue, concurrency: 8, look, onError: log.failure });
  }

  /** For a start, at which the time scale may be new. */
  async rescale(): Promise<void> {
    const { store, settings } = this.#context;
    const { collection, queue } = this.#rules;
    for await (const page of store.pages(collection, runningTimers(queue))) {
      const stale = page.filter(({ timer }) => timer?.timeScale !== settings.timeScale);
      await Promise.all(stale.map((record) => this.worker.lookNow(collection.idOf(record))));
    }
  }

  async #look(tx: Transaction, id: string): Promise<NextLook> {
    const { collection, timetableOf, onTick, endsWithTimer } = this.#rules;
    const record = await tx.get(collection, id);
    const timetable = record && timetableOf(record);
    if (!record || !timetable) return undefined;
    const clock = { nowMs: tx.nowMs, upSinceMs: this.#upSinceMs, timeScale: this.#context.settings.timeScale };
    const { timer, firedAtMs } = stepTimer(record.timer, timetable, clock);
    if (firedAtMs !== undefined) await onTick(tx, record, firedAtMs);
    if (!timer.next && endsWithTimer?.(record)) tx.delete(collection, record);
    else if (timer !== record.timer) tx.put(collection, { ...record, timer });
    return timer.next?.dueAtMs;
  }
}
