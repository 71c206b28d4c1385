import { ContainerError, type ContainerSpec, type Ulimit } from "../driver.ts";

const UNLIMITED = -1;
const HIGHEST_POWER = 2 ** 31;
/** No engine has a code for it, but runc and crun both name the system call. */
const REFUSED_LIMIT = /rlimit/i;

/** Starts and removes a container that has this limit, on behalf of `spec`. Throws `ContainerError` if it cannot start. */
export type UlimitTrial = (spec: ContainerSpec, ulimit: Ulimit) => Promise<void>;

/**
 * Lowers ulimits to what the engine can grant. One that is rootless, or itself in a container, cannot exceed its own hard
 * limits. It does not tell what they are, so each value is tried once, and then each power of two below it.
 */
export class UlimitCeilings {
  readonly #trial: UlimitTrial;
  readonly #warn: (message: string) => void;
  /** By name and wanted hard limit. */
  readonly #granted = new Map<string, Promise<number>>();

  constructor(trial: UlimitTrial, warn: (message: string) => void) {
    this.#trial = trial;
    this.#warn = warn;
  }

  async fit(spec: ContainerSpec): Promise<Ulimit[]> {
    const fitted: Ulimit[] = [];
    for (const { name, soft, hard: wanted } of spec.ulimits) {
      const hard = await this.#grantedFor(spec, name, wanted);
      fitted.push({ name, hard, soft: hard !== wanted && sizeOf(soft) > hard ? hard : soft });
    }
    return fitted;
  }

  forget(): void {
    this.#granted.clear();
  }

  #grantedFor(spec: ContainerSpec, name: string, wanted: number): Promise<number> {
    const key = `${name}=${wanted}`;
    const granted =
      this.#granted.get(key) ??
      this.#search(spec, name, wanted).catch((error) => {
        this.#granted.delete(key);
        throw error;
      });
    this.#granted.set(key, granted);
    return granted;
  }

  async #search(spec: ContainerSpec, name: string, wanted: number): Promise<number> {
    let hard = wanted;
    while (hard !== 0 && (await this.#isRefused(spec, { name, soft: hard, hard }))) hard = powerOfTwoBelow(hard);
    if (hard !== wanted) {
      const asked = wanted === UNLIMITED ? "unlimited" : wanted;
      this.#warn(`The engine cannot grant the ulimit ${name}=${asked}, so containers get at most ${hard}.`);
    }
    return hard;
  }

  /** Any other refusal is left for the task's own container to meet and report. */
  async #isRefused(spec: ContainerSpec, ulimit: Ulimit): Promise<boolean> {
    try {
      await this.#trial(spec, ulimit);
      return false;
    } catch (error) {
      if (error instanceof ContainerError) return REFUSED_LIMIT.test(error.message);
      throw error;
    }
  }
}

const sizeOf = (limit: number) => (limit === UNLIMITED ? Number.POSITIVE_INFINITY : limit);

function powerOfTwoBelow(limit: number): number {
  let power = HIGHEST_POWER;
  while (power >= sizeOf(limit) && power > 0) power = Math.floor(power / 2);
  return power;
}
