import { EventEmitter, once } from "node:events";
import type { OutputFrame } from "../driver.ts";

/** Past this the tail stops reading until some are taken, and the node's file holds the rest. */
const MOST_UNREAD_BYTES = 4 * 2 ** 20;
/** What a frame costs besides its text. */
const BYTES_PER_FRAME = 200;

/**
 * Follows one container's output, and holds what is yet to be stored. A node serves only its newest file, and nothing
 * of a deleted pod, but it goes on sending to a reader that it already has.
 */
export class LogTail {
  frames: OutputFrame[] = [];
  /** The newest time so far. The two channels are merged, so a later frame can be older. */
  newestNs: bigint | undefined;
  /** How many frames have come from the first of that time on. */
  framesSinceNewest = 0;
  state: "open" | "ended" | "broken" = "open";
  /** By `performance.now()`. */
  endedAt = Infinity;
  #sinceNs: bigint;
  #unreadBytes = 0;
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #closing = new AbortController();

  constructor(sinceNs: bigint | undefined, follow: (signal: AbortSignal) => AsyncIterable<OutputFrame[]>) {
    this.#sinceNs = sinceNs ?? 0n;
    const end = (state: LogTail["state"]) => () => {
      this.state = state;
      this.endedAt = performance.now();
      this.#events.emit("change");
    };
    this.#fill(follow(this.#closing.signal)).then(end("ended"), end("broken"));
  }

  covers(sinceNs = 0n): boolean {
    return sinceNs >= this.#sinceNs;
  }

  /** Gives the frames from that time on, and forgets the older ones. */
  read(sinceNs = 0n): OutputFrame[] {
    const first = this.frames.findIndex(({ timeNs }) => timeNs >= sinceNs);
    this.#sinceNs = sinceNs;
    this.frames = first === -1 ? [] : this.frames.slice(first);
    this.#makeRoom();
    return [...this.frames];
  }

  /** Gives all the frames, and keeps none. */
  drain(): OutputFrame[] {
    this.#makeRoom();
    return this.frames.splice(0);
  }

  /** Resolves at new frames or the end, with false if the signal came first. */
  changed(signal: AbortSignal): Promise<boolean> {
    return once(this.#events, "change", { signal }).then(
      () => true,
      () => false,
    );
  }

  close(): void {
    this.#closing.abort();
  }

  #makeRoom(): void {
    this.#unreadBytes = 0;
    this.#events.emit("room");
  }

  async #fill(batches: AsyncIterable<OutputFrame[]>): Promise<void> {
    for await (const frames of batches) {
      for (const frame of frames) {
        if (frame.timeNs > (this.newestNs ?? -1n)) [this.newestNs, this.framesSinceNewest] = [frame.timeNs, 0];
        this.framesSinceNewest++;
        this.#unreadBytes += frame.data.length + BYTES_PER_FRAME;
        this.frames.push(frame);
      }
      this.#events.emit("change");
      if (this.#unreadBytes > MOST_UNREAD_BYTES) await once(this.#events, "room", { signal: this.#closing.signal });
    }
  }
}
