import { paint, print, printable, type Style } from "./text.ts";

export type Cell = string | number | undefined | { text: string; style?: Style };

const STATUS_STYLES = new Map<string, Style>([
  ["SUCCEEDED", "green"],
  ["FAILED", "red"],
  ["RUNNING", "cyan"],
  ["STOPPED", "gray"],
]);

export const statusCell = (status = ""): Cell => ({ text: status, style: STATUS_STYLES.get(status) ?? "yellow" });

/** A row is always one line. The last column is not padded, so free text goes there. */
export function printTable(headings: string[], rows: Cell[][]): void {
  const cells = [headings.map((text): Cell => ({ text, style: "bold" })), ...rows].map((row) =>
    row.map((cell) => {
      const { text, style } = typeof cell === "object" ? cell : { text: String(cell ?? "-"), style: undefined };
      return { text: printable(text), style };
    }),
  );
  const widths = headings.map((_, i) => cells.reduce((most, row) => Math.max(most, row[i]?.text.length ?? 0), 0));
  for (const row of cells) {
    const padded = row.map(({ text, style }, i) => paint(style, text) + " ".repeat((widths[i] ?? 0) - text.length));
    print(padded.join("  ").trimEnd());
  }
}

const UNITS = [
  [86_400, "d"],
  [3_600, "h"],
  [60, "m"],
] as const;

/** In its largest whole unit. Nothing without a start. */
export function timeSince(fromMs: number | undefined, toMs = Date.now()): string | undefined {
  if (fromMs === undefined) return undefined;
  const seconds = Math.max(0, toMs - fromMs) / 1000;
  const [size, unit] = UNITS.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)}${unit}`;
}
