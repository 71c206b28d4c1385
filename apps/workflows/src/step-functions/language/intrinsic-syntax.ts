import type { Json } from "./json.ts";
import { parsePath } from "./paths.ts";

export interface IntrinsicCall {
  kind: "call";
  name: string;
  args: Argument[];
}

export type Argument =
  | IntrinsicCall
  | { kind: "path"; path: string }
  /** `source` is a text with its escapes, by which `States.Format` tells `{}` from `\{\}`. */
  | { kind: "literal"; value: Json; source?: string };

const MOST_NESTED_CALLS = 10;
const OPENING = /States\.(\w+)\s*\(/y;
const TEXT = /'((?:[^'\\]|\\['{}\\])*)'/y;
const CONSTANT = /null|true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const PATH = /\$(?:[^\s,()[\]]|\[(?:[^\]'"]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")*\])*/y;
const [SPACE, COMMA, CLOSING] = [/\s*/y, /,/y, /\)/y];

export const unescapeText = (source: string) => source.replace(/\\(.)/g, "$1");

/** Nothing if it is not one well-formed call. */
export function parseIntrinsic(text: string): IntrinsicCall | undefined {
  let at = 0;

  function take(token: RegExp): RegExpExecArray | null {
    SPACE.lastIndex = at;
    token.lastIndex = at + (SPACE.exec(text)?.[0].length ?? 0);
    const match = token.exec(text);
    if (match) at = token.lastIndex;
    return match;
  }

  function call(depth: number): IntrinsicCall | undefined {
    const name = take(OPENING)?.[1];
    if (!name || depth > MOST_NESTED_CALLS) return undefined;
    const args: Argument[] = [];
    while (!take(CLOSING)) {
      const next = args.length === 0 || take(COMMA) ? argument(depth) : undefined;
      if (!next) return undefined;
      args.push(next);
    }
    return { kind: "call", name, args };
  }

  function argument(depth: number): Argument | undefined {
    const source = take(TEXT)?.[1];
    if (source !== undefined) return { kind: "literal", value: unescapeText(source), source };
    const constant = take(CONSTANT)?.[0];
    if (constant) return { kind: "literal", value: JSON.parse(constant) };
    const path = take(PATH)?.[0];
    if (path) return parsePath(path) && { kind: "path", path };
    return call(depth + 1);
  }

  const parsed = call(1);
  return text.slice(at).trim() === "" ? parsed : undefined;
}
