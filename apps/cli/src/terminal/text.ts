import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Users' text on one line, with nothing left in it that could move the cursor or reorder what is shown. */
export function printable(text: string): string {
  return text.replace(/[\t\n\r]+/g, " ").replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, escaped);
}

/** Colours only on a terminal, and never under NO_COLOR. */
export function paint(style: Style | undefined, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return style && stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

/** Indented, unless it is one of a stream of lines. */
export function toJson(value: unknown, indent = 2): string {
  return JSON.stringify(value, undefined, indent).replace(/[\u007f-\u009f\p{Bidi_Control}]/gu, escaped);
}
