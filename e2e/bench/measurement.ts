import type { TemporarySlipway } from "../demo/temporary-slipway.ts";

export interface Bench {
  /** Shared by all measurements, so each leaves it idle. */
  slipway: TemporarySlipway;
  /** How many samples to take of something quick. */
  rounds: number;
}

export type Row = Figure | { name: string; notRun: string };

export interface Figure {
  name: string;
  unit: string;
  samples: number[];
  /** The most that the median may be. */
  target?: number;
  /** The target is the least that the median may be. */
  atLeast?: boolean;
}

export const NO_ENGINE = "no Docker engine answers";

export type Measurement = (bench: Bench) => Promise<Row[]>;

/** Takes `count` samples, after a warm-up of a fifth as many that is thrown away. */
export async function sample<T>(count: number, take: () => Promise<T>): Promise<T[]> {
  const warmUp = Math.ceil(count / 5);
  const samples: T[] = [];
  for (let round = 0; round < warmUp + count; round++) samples.push(await take());
  return samples.slice(warmUp);
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Rows for Slipway, for its baseline and for their ratio, which is taken pair by pair and carries the target. */
export function compared(
  pairs: { ours: number; baseline: number }[],
  { name, baseline, unit, ...goal }: Omit<Figure, "samples"> & { baseline: string },
): Figure[] {
  return [
    { name, unit, samples: pairs.map(({ ours }) => ours) },
    { name: `  ${baseline}`, unit, samples: pairs.map((pair) => pair.baseline) },
    { name: "  ratio", unit: "times", samples: pairs.map((pair) => pair.ours / pair.baseline), ...goal },
  ];
}

/** Does `work` `amount` times, so many at once. Gives how many that was a second. */
export async function rateAtOnce(concurrency: number, amount: number, work: () => Promise<unknown>): Promise<number> {
  let left = amount;
  const workOn = async () => {
    while (left-- > 0) await work();
  };
  return (amount * 1000) / (await timed(() => Promise.all(Array.from({ length: concurrency }, workOn))));
}
