import { setMaxListeners } from "node:events";
import type { StreamRef } from "@slipway/logs-state";
import { within } from "@slipway/queues";
import { copyOutput, type OutputCopy, type OutputSource } from "./copy-output.ts";
import { OutputFollower } from "./output-follower.ts";

const TRY_AGAIN_MS = 1_000;
const WAIT_FOR_DRAIN_MS = 1_000;

export interface OutputPumpOptions extends Pick<OutputCopy, "store" | "runtime" | "limits"> {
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
  private readonly followers = new Map<string, OutputFollower>();
  private readonly drains = new Map<string, { isStored: boolean; ended: Promise<void> }>();
  private readonly stopping = new AbortController();

  constructor(options: OutputPumpOptions) {
    this.options = options;
    // Every drain listens to it.
    setMaxListeners(0, this.stopping.signal);
  }

  /** Copies in the background, through any outage, until `drain` or `stop`. */
  follow(container: OutputSource, stream: StreamRef): void {
    const { runtimeId } = container;
    if (this.followers.has(runtimeId)) return;
    this.followers.set(runtimeId, new OutputFollower({ ...this.options, container, stream }, this.options.onError));
  }

  /** Stores the rest of an ended container's output, in the background if it is long. Answers whether that is done. */
  async drain(container: OutputSource, stream: StreamRef, { hasLostLines, onLate }: DrainOptions): Promise<boolean> {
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
    await Promise.all([...this.followers.values()].map((follower) => follower.stop()));
    await Promise.all([...this.drains.values()].map(({ ended }) => ended));
  }

  private async copyRest(container: OutputSource, stream: StreamRef, hasLostLines: boolean): Promise<void> {
    const { runtimeId } = container;
    const { signal } = this.stopping;
    await this.followers.get(runtimeId)?.stop();
    this.followers.delete(runtimeId);
    while (!signal.aborted) {
      try {
        await copyOutput({ ...this.options, container, stream, signal }, { isLast: true, hasLostLines });
        return;
      } catch (error) {
        this.options.onError(error);
        await new Promise((resolve) => setTimeout(resolve, TRY_AGAIN_MS));
      }
    }
  }
}
