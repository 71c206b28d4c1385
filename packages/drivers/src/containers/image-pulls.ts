import { ContainerError, type Driver, type PullOptions, type PullProgress, RegistryBusyError } from "../driver.ts";
import type { PullReport } from "../runtime.ts";
import { runtimeAnswers } from "../runtime-answers.ts";

const MOST_TRIES = 3;
const TRY_AGAIN_MS = 1_000;
/** The ECS agent's figures. A registry's clock is real, so --time-scale leaves them alone. */
const MOST_BUSY_TRIES = 5;
const FIRST_BACKOFF_MS = 1_100;
const LONGEST_BACKOFF_MS = 5_000;

export interface PullFailure {
  message: string;
  tries: number;
}

type Outcome = PullFailure | "pulled";
type Wanted = Pick<PullOptions, "credentials" | "architecture">;

interface Pull {
  image: string;
  wanted: Wanted;
  progress: PullProgress;
  waiting: Set<string>;
  abort: AbortController;
}

/** Pulls images in the background, once each however many tasks wait. After a restart a task just asks again. */
export class ImagePulls {
  private readonly driver: Driver;
  private readonly wake: (taskId: string) => void;
  /** By image, architecture and credentials, so that one task's wrong password cannot fail another. */
  private readonly underWay = new Map<string, Pull>();
  /** By task and image: how each of its pulls has ended. */
  private readonly ended = new Map<string, Map<string, Outcome[]>>();

  constructor(driver: Driver, wake: (taskId: string) => void) {
    this.driver = driver;
    this.wake = wake;
  }

  /** For an image that is absent. Gives the reason if the task cannot have it; else the task will be woken. */
  request(taskId: string, image: string, wanted: Wanted = {}): PullFailure | undefined {
    const key = JSON.stringify([image, wanted.architecture, wanted.credentials]);
    const failure = failureOf(this.ended.get(taskId)?.get(image) ?? [], wanted);
    if (failure === undefined) (this.underWay.get(key) ?? this.begin(key, image, wanted)).waiting.add(taskId);
    return failure;
  }

  report(): PullReport[] {
    return [...this.underWay.values()].map(({ image, waiting, progress }) => ({
      image,
      taskIds: [...waiting],
      ...progress,
    }));
  }

  forget(taskId: string): void {
    this.ended.delete(taskId);
    for (const [key, pull] of this.underWay) {
      if (!pull.waiting.delete(taskId) || pull.waiting.size > 0) continue;
      this.underWay.delete(key);
      pull.abort.abort();
    }
  }

  stop(): void {
    for (const pull of this.underWay.values()) pull.abort.abort();
  }

  private begin(key: string, image: string, wanted: Wanted): Pull {
    const progress = { currentBytes: 0, totalBytes: 0 };
    const pull: Pull = { image, wanted, progress, waiting: new Set(), abort: new AbortController() };
    this.underWay.set(key, pull);
    void this.pullWithRetries(pull).then((outcome) => {
      if (pull.abort.signal.aborted) return;
      this.underWay.delete(key);
      for (const taskId of pull.waiting) {
        const ended = this.ended.get(taskId) ?? new Map<string, Outcome[]>();
        if (outcome) this.ended.set(taskId, ended.set(image, [...(ended.get(image) ?? []), outcome]));
        this.wake(taskId);
      }
    });
    return pull;
  }

  /** Nothing if the runtime went away: the task asks again when it is back. */
  private async pullWithRetries({ image, wanted, progress, abort: { signal } }: Pull): Promise<Outcome | undefined> {
    for (let tries = 1; !signal.aborted; tries++) {
      try {
        await this.driver.pull(image, signal, { ...wanted, onProgress: (latest) => Object.assign(progress, latest) });
        return "pulled";
      } catch (error) {
        if (error instanceof RegistryBusyError && tries < MOST_BUSY_TRIES) {
          await pause(Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), LONGEST_BACKOFF_MS));
          continue;
        }
        if (error instanceof ContainerError) return { message: error.message, tries };
        await pause(TRY_AGAIN_MS);
        if (!(await runtimeAnswers(this.driver))) return undefined;
        if (tries >= MOST_TRIES) return { message: `the pull was cut short ${MOST_TRIES} times`, tries };
      }
    }
    return undefined;
  }
}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** A pull that succeeded is worth repeating: one for another architecture may have taken the image's name since. */
function failureOf(outcomes: Outcome[], { architecture }: Wanted): PullFailure | undefined {
  const last = outcomes.at(-1);
  if (last !== "pulled") return last;
  if (outcomes.length < MOST_TRIES) return undefined;
  const lack = architecture ? `it is not for linux/${architecture}` : "the runtime cannot find it";
  return { message: `the image was pulled, but ${lack}`, tries: outcomes.length };
}
