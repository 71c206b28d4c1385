import { paint, printable, type Style } from "./text.ts";

const BAR_WIDTH = 24;
const PLAIN_EVERY_MS = 5_000;

/** Progress on stderr: redrawn in place on a terminal, and elsewhere a plain line now and then. */
export class StatusLine {
  private readonly isLive = process.stderr.isTTY && process.env.TERM !== "dumb";
  private shown = "";
  private plainAtMs = -Infinity;

  show(status: string): void {
    const text = printable(status);
    if (text === this.shown) return;
    if (this.isLive) {
      // A line that wrapped could not be taken back.
      const width = (process.stderr.columns || 80) - 1;
      process.stderr.write(`\r\x1b[K${text.length > width ? `${text.slice(0, width - 1)}…` : text}`);
    } else {
      if (performance.now() - this.plainAtMs < PLAIN_EVERY_MS) return;
      this.plainAtMs = performance.now();
      process.stderr.write(`${text}\n`);
    }
    this.shown = text;
  }

  clear(): void {
    if (this.isLive && this.shown) process.stderr.write("\r\x1b[K");
    this.shown = "";
  }

  /** A line that stays. */
  note(text: string, style: Style = "dim"): void {
    this.clear();
    process.stderr.write(`${paint(style, printable(text), process.stderr)}\n`);
  }
}

export function progressBar(done: number, total: number): string {
  const filled = Math.floor(Math.min(1, done / total) * BAR_WIDTH);
  return `[${"#".repeat(filled).padEnd(BAR_WIDTH, "-")}]`;
}
