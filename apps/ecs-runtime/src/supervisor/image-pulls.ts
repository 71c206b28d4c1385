import { ContainerError, type Driver, type PullProgress, type RegistryCredentials } from "@slipway/drivers";
import { runtimeAnswers } from "./runtime-answers.ts";

const MOST_TRIES = 3;
const TRY_AGAIN_MS = 1_000;

export type PullReport = PullProgress & { image: string; taskIds: string[] };

interface Pull {
  image: string;
  credentials: RegistryCredentials | undefined;
  progress: PullProgress;
  waiting: Set<string>;
  abort: AbortController;
}

/** Pulls images in the background, once each however many tasks wait. After a restart a task just asks again. */
export class ImagePulls {
  private readonly driver: Driver;
  private readonly wake: (taskId: string) => void;
  /** By image and credentials, so that one task's wrong password cannot fail another. */
  private readonly underWay = new Map<string, Pull>();
  /** By task and image: why the image is still absent although its pull has ended. */
  private readonly ended = new Map<string, Map<string, string>>();

  constructor(driver: Driver, wake: (taskId: string) => void) {
    this.driver = driver;
    this.wake = wake;
  }

  /** For an image that is absent. Gives the reason if a pull for this task has ended; else it will be woken. */
  request(taskId: string, image: string, credentials?: RegistryCredentials): string | undefined {
    const key = JSON.stringify([image, credentials]);
    const failure = this.ended.get(taskId)?.get(image);
    if (failure === undefined) (this.underWay.get(key) ?? this.begin(key, image, credentials)).waiting.add(taskId);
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

  private begin(key: string, image: string, credentials: RegistryCredentials | undefined): Pull {
    const progress = { currentBytes: 0, totalBytes: 0 };
    const pull: Pull = { image, credentials, progress, waiting: new Set(), abort: new AbortController() };
    this.underWay.set(key, pull);
    void this.pullWithRetries(pull).then((failure) => {
      if (pull.abort.signal.aborted) return;
      this.underWay.delete(key);
      for (const taskId of pull.waiting) {
        if (failure !== undefined) this.ended.set(taskId, (this.ended.get(taskId) ?? new Map()).set(image, failure));
        this.wake(taskId);
      }
    });
    return pull;
  }

  /** Gives why the image would still be absent. Nothing if the runtime went away: the task asks again when it is back. */
  private async pullWithRetries({
    image,
    credentials,
    progress,
    abort: { signal },
  }: Pull): Promise<string | undefined> {
    for (let tries = 1; !signal.aborted; tries++) {
      try {
        await this.driver.pull(image, signal, { credentials, onProgress: (latest) => Object.assign(progress, latest) });
        return "the image was pulled, but the runtime cannot find it";
      } catch (error) {
        if (error instanceof ContainerError) return error.message;
        await new Promise((resolve) => setTimeout(resolve, TRY_AGAIN_MS));
        if (!(await runtimeAnswers(this.driver))) return undefined;
        if (tries === MOST_TRIES) return `the pull was cut short ${MOST_TRIES} times`;
      }
    }
    return undefined;
  }
}
