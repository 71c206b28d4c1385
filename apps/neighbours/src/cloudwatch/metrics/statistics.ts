import type { Measurement } from "./series.ts";

/** Of the measurements of one period, of which there is at least one. */
export type Statistic = (measurements: Measurement[]) => number | undefined;

const total = (field: "count" | "sum", all: Measurement[]) => all.reduce((sum, each) => sum + each[field], 0);

const BASIC = new Map<string, Statistic>([
  ["SampleCount", (all) => total("count", all)],
  ["Sum", (all) => total("sum", all)],
  ["Average", (all) => total("sum", all) / total("count", all)],
  ["Minimum", (all) => all.reduce((least, each) => Math.min(least, each.least), Infinity)],
  ["Maximum", (all) => all.reduce((greatest, each) => Math.max(greatest, each.greatest), -Infinity)],
]);

function percentile(percent: number, all: Measurement[]): number | undefined {
  if (all.some(({ values }) => !values)) return undefined;
  let below = (total("count", all) * percent) / 100;
  const sorted = all.flatMap(({ values = [] }) => values).sort(([a], [b]) => a - b);
  for (const [value, count] of sorted) {
    below -= count;
    if (below <= 0) return value;
  }
  return sorted.at(-1)?.[0];
}

/** Such as `Average` or `p99.9`. */
export function statisticNamed(name: string): Statistic | undefined {
  if (!/^p(100|\d\d?(\.\d{1,10})?)$/.test(name)) return BASIC.get(name);
  return (all) => percentile(Number(name.slice(1)), all);
}
