import { EventEmitter, once } from "node:events";
import { serviceUnavailable } from "@slipway/aws-protocol";

/** For news that another process took in, which this one does not hear of. */
const LOOK_ANYWAY_AFTER_MS = 1000;

/** Requests that are held until there is news of an execution or an activity. */
export class Waiters {
  readonly #news = new EventEmitter().setMaxListeners(0);
  readonly #closing = new AbortController();

  notify(arn: string): void {
    this.#news.emit(arn);
  }

  /** Repeats `look` after each news of `arn` until it gives something, or for at most `limitMs`. */
  async until<T>(arn: string, limitMs: number, look: () => Promise<T | undefined>): Promise<T | undefined> {
    const endsAt = performance.now() + limitMs;
    while (performance.now() < endsAt) {
      if (this.#closing.signal.aborted) throw serviceUnavailable("Slipway is shutting down.");
      const pause = new AbortController();
      const timer = setTimeout(() => pause.abort(), LOOK_ANYWAY_AFTER_MS);
      const news = once(this.#news, arn, { signal: pause.signal }).catch(() => {});
      try {
        const found = await look();
        if (found !== undefined) return found;
        await news;
      } finally {
        clearTimeout(timer);
        pause.abort();
      }
    }
    return undefined;
  }

  close(): void {
    this.#closing.abort();
    for (const arn of this.#news.eventNames()) if (arn !== "error") this.#news.emit(arn);
  }
}
