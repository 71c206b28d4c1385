import { setMaxListeners } from "node:events";
import { ContainerError, type Driver, type OutputOptions } from "@slipway/drivers";
import { outputCursors } from "@slipway/ecs-state";
import { appendLogEvents, type LogLimits, MAX_EVENT_BYTES, type StreamRef } from "@slipway/logs-state";
import { Repeater, within } from "@slipway/queues";
import { ContentionError, type Store } from "@slipway/store";
import { LineReader } from "./line-reader.ts";
import { compileEventStart, EventJoiner } from "./multiline-events.ts";
import type { CreatedContainer } from "./next-step.ts";

const MOST_LINES_PER_COMMIT = 10_000;
const TRY_AGAIN_MS = 1_000;
const WAIT_FOR_DRAIN_MS = 1_000;
/** As in AWS's log driver, an event waits this long for more lines. */
const HOLD_OPEN_EVENT_MS = 5_000;

export interface OutputPumpOptions {
  store: Store;
  driver: Driver;
  limits: LogLimits;
  onError(error: unknown): void;
}

interface DrainOptions {
  /** The container is gone, with whatever had not been read. */
  hasLostLines: boolean;
  /** Called when a drain that answered false has finished. */
  onLate(): void;
}

/** Copies containers' output to their log streams. It reads no faster than it stores, so memory stays bounded. */
export class OutputPumps {
  private readonly options: OutputPumpOptions;
  private readonly followers = new Map<string, () => Promise<void>>();
  private readonly drains = new Map<string, { isStored: boolean; ended: Promise<void> }>();
  private readonly stopping = new AbortController();

  constructor(options: OutputPumpOptions) {
    this.options = options;
    // Every drain listens to it.
    setMaxListeners(0, this.stopping.signal);
  }

  /** Copies in the background, through any outage, until `drain` or `stop`. */
  follow(container: CreatedContainer, stream: StreamRef): void {
    const { runtimeId } = container;
    if (this.followers.has(runtimeId)) return;
    const abort = new AbortController();
    const copy = () => this.copy(container, stream, { follow: true, signal: abort.signal }).then(() => TRY_AGAIN_MS);
    const repeater = new Repeater(copy, this.options.onError);
    repeater.runWithin(0);
    this.followers.set(runtimeId, () => {
      abort.abort();
      return repeater.stop();
    });
  }

  /** Stores the rest of an ended container's output, in the background if it is long. Answers whether that is done. */
  async drain(
    container: CreatedContainer,
    stream: StreamRef,
    { hasLostLines, onLate }: DrainOptions,
  ): Promise<boolean> {
    const { runtimeId } = container;
    const begun = this.drains.get(runtimeId);
    if (begun) return begun.isStored;
    const drain = {
      isStored: false,
      ended: this.copyRest(container, stream, hasLostLines).then(() => {
        drain.isStored = !this.stopping.signal.aborted;
      }),
    };
    this.drains.set(runtimeId, drain);
    await within(WAIT_FOR_DRAIN_MS, drain.ended);
    if (!drain.isStored) void drain.ended.then(onLate);
    return drain.isStored;
  }

  forget(runtimeId: string): void {
    this.drains.delete(runtimeId);
  }

  /** Whatever is cut short here resumes from its cursor. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all([...this.followers.values()].map((stop) => stop()));
    await Promise.all([...this.drains.values()].map(({ ended }) => ended));
  }

  private async copyRest(container: CreatedContainer, stream: StreamRef, hasLostLines: boolean): Promise<void> {
    const { runtimeId } = container;
    const { signal } = this.stopping;
    await this.followers.get(runtimeId)?.();
    this.followers.delete(runtimeId);
    while (!signal.aborted) {
      try {
        return await this.copy(container, stream, { follow: false, signal }, hasLostLines);
      } catch (error) {
        this.options.onError(error);
        await new Promise((resolve) => setTimeout(resolve, TRY_AGAIN_MS));
      }
    }
  }

  private async copy(
    { runtimeId, eventStart }: CreatedContainer,
    stream: StreamRef,
    reading: OutputOptions,
    hasLostLines = false,
  ): Promise<void> {
    const { store, driver, limits } = this.options;
    const { follow, signal } = reading;
    const cursor = await store.get(outputCursors, runtimeId);
    const reader = new LineReader(cursor, MAX_EVENT_BYTES);
    const joiner = eventStart
      ? new EventJoiner(await compileEventStart(eventStart), MAX_EVENT_BYTES, cursor?.openEvent)
      : undefined;
    let moves = cursor?.moves ?? 0;
    // An event that has waited long enough ends this read, and is stored. A follower then reads on.
    const thisRead = new AbortController();
    const endRead = () => thisRead.abort();
    let holding: NodeJS.Timeout | undefined;

    const commit = async (flush = false) => {
      const batch = reader.take();
      const lines = joiner?.join(batch?.lines ?? [], flush) ?? batch?.lines ?? [];
      if (follow && joiner?.open && (!holding || lines.length > 0)) {
        clearTimeout(holding);
        holding = setTimeout(endRead, HOLD_OPEN_EVENT_MS);
      }
      if (!batch && lines.length === 0) return;
      await store.transact(async (tx) => {
        const [stored] = await Promise.all([
          tx.get(outputCursors, runtimeId),
          lines.length > 0 && appendLogEvents(tx, stream, lines, limits),
        ]);
        // A commit that had seemed to fail can still land. Then these lines may be stored already.
        if ((stored?.moves ?? 0) !== moves) throw new ContentionError("The output cursor has moved.");
        const position = batch?.position ?? stored;
        if (position) tx.put(outputCursors, { ...position, runtimeId, moves: moves + 1, openEvent: joiner?.open });
      });
      moves++;
    };

    if (signal.aborted) return;
    signal.addEventListener("abort", endRead);
    let isCut = hasLostLines;
    try {
      const options = { sinceNs: reader.sinceNs, follow, signal: thisRead.signal };
      for await (const frames of driver.readOutput(runtimeId, options)) {
        for (const frame of frames) {
          reader.push(frame);
          if (reader.lineCount >= MOST_LINES_PER_COMMIT) await commit();
          if (signal.aborted) return;
        }
        await commit();
      }
    } catch (error) {
      // The runtime's file is damaged here, and every later read would stop at the same place.
      if (follow || !(error instanceof ContainerError)) throw error;
      isCut = true;
    } finally {
      clearTimeout(holding);
      signal.removeEventListener("abort", endRead);
    }
    if (signal.aborted || (follow && !thisRead.signal.aborted)) return;
    if (isCut) reader.markLoss(BigInt(store.nowMs()) * 1_000_000n);
    if (!follow) reader.end();
    await commit(true);
  }
}
