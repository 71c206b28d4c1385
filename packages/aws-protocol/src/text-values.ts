// Forms, XML, headers and URLs hold only text. Handlers see the values of the JSON protocols, where a timestamp is in seconds.
import type { Shape } from "./model.ts";
import { isoTime } from "./timestamps.ts";

export function scalarFromText({ type }: Shape, text: string): unknown {
  switch (type) {
    case "boolean":
      return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : text;
    case "integer":
    case "long":
    case "double":
    case "float":
      return /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? Number(text) : text;
    case "timestamp":
      return Number.isNaN(Date.parse(text)) ? text : Date.parse(text) / 1000;
    default:
      return text;
  }
}

export function scalarToText({ type }: Shape, value: unknown): string {
  if (type === "timestamp" && typeof value === "number") return isoTime(value * 1000);
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

export function memberOf(value: unknown, member: string): unknown {
  return typeof value === "object" && value !== null ? Reflect.get(value, member) : undefined;
}

export function textMemberOf(value: unknown, member: string): string | undefined {
  const found = memberOf(value, member);
  return typeof found === "string" ? found : undefined;
}
