import { arch, availableParallelism, cpus, loadavg, release, totalmem, type } from "node:os";
import type { Row } from "./measurement.ts";

export function describeMachine(): string {
  const hardware = `${cpus()[0]?.model ?? "Unknown CPU"}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `Machine: ${hardware}; ${type()} ${release()} ${arch()}; Node ${process.versions.node}; load ${loadavg()[0]?.toFixed(2)}`;
}

/** Interpolates between the two nearest samples. */
export function quantile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(position)] ?? Number.NaN;
  const above = sorted[Math.ceil(position)] ?? Number.NaN;
  return below + (above - below) * (position % 1);
}

export function renderTable(rows: Row[]): string {
  const table = [["", "median", "p10 to p90", "samples", "target"], ...rows.map(cellsOf)];
  // A row's last cell may be a sentence, and sets no width.
  const width = (column: number) => Math.max(...table.map((cells) => cells.slice(0, -1)[column]?.length ?? 0));
  const align = (cells: string[]) => cells.map((cell, column) => cell.padEnd(width(column))).join("   ");
  return table.map((cells) => align(cells).trimEnd()).join("\n");
}

function cellsOf(row: Row): string[] {
  if ("notRun" in row) return [row.name, `did not run: ${row.notRun}`];
  const { name, unit, samples, target, atLeast } = row;
  const shown = (fraction: number) => Number(quantile(samples, fraction).toPrecision(3));
  const median = quantile(samples, 0.5);
  const isMet = target !== undefined && (atLeast ? median >= target : median <= target);
  const verdict = target === undefined ? "" : `at ${atLeast ? "least" : "most"} ${target}: ${isMet ? "met" : "MISSED"}`;
  return [name, `${shown(0.5)} ${unit}`, `${shown(0.1)} to ${shown(0.9)}`, String(samples.length), verdict];
}
