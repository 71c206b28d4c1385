import { Repeater } from "@slipway/queues";
import { type CopyResult, copyOutput, type OutputCopy } from "./copy-output.ts";

/** Lines that come within one pause share a read and a commit. A shorter job is read once, at its end. */
const LEAST_PAUSE_MS = 200;
const MOST_PAUSE_MS = 10_000;
/** A runtime may have to go through a long log to find the cursor. That gets a fifth of the time at most. */
const PAUSE_PER_SEARCH_MS = 4;
/** A runtime's word of new output can fail to come, so a quiet container is read too, ever less often. */
const FIRST_WAIT_MS = 5_000;
const LONGEST_WAIT_MS = 300_000;
/** As in AWS's log driver, an event waits this long for more lines. */
const HOLD_OPEN_EVENT_MS = 5_000;

/** Keeps a running container's log stream up to date, through any outage: it waits for output, copies it and pauses. */
export class OutputFollower {
  private readonly copy: OutputCopy;
  private readonly stopping = new AbortController();
  private readonly repeater: Repeater;
  private last: CopyResult | undefined;
  private waitMs = FIRST_WAIT_MS;
  private closeEventAt = Infinity;

  constructor(copy: Omit<OutputCopy, "signal">, onError: (error: unknown) => void) {
    this.copy = { ...copy, signal: this.stopping.signal };
    this.repeater = new Repeater(() => this.step(), onError);
    this.repeater.runWithin(LEAST_PAUSE_MS);
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.repeater.stop();
  }

  private async step(): Promise<number> {
    const { last } = this;
    // After an error, the next step reads at once.
    this.last = undefined;
    if (last) await this.awaitOutput(last.newestNs);
    if (this.stopping.signal.aborted) return 0;
    this.last = await copyOutput(this.copy, { closesEvent: performance.now() >= this.closeEventAt });

    const { hasMoved, openEvent, searchMs } = this.last;
    this.waitMs = hasMoved ? FIRST_WAIT_MS : Math.min(2 * this.waitMs, LONGEST_WAIT_MS);
    if (openEvent !== "old") this.closeEventAt = Infinity;
    if (openEvent) this.closeEventAt = Math.min(this.closeEventAt, performance.now() + HOLD_OPEN_EVENT_MS);
    return Math.min(Math.max(LEAST_PAUSE_MS, searchMs * PAUSE_PER_SEARCH_MS), MOST_PAUSE_MS);
  }

  private async awaitOutput(afterNs: bigint | undefined): Promise<void> {
    const { runtime, container, signal } = this.copy;
    const waiting = new AbortController();
    const endWait = () => waiting.abort();
    const timer = setTimeout(endWait, Math.max(0, Math.min(this.waitMs, this.closeEventAt - performance.now())));
    signal.addEventListener("abort", endWait);
    try {
      await runtime.awaitOutput(container.runtimeId, { afterNs, signal: waiting.signal });
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", endWait);
    }
  }
}
