export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** AWS's limit on an input, an output, a task's result and a variable. */
export const MOST_DATA_BYTES = 256 * 1024;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Keys are users' text, so `constructor` must find nothing. */
export const own = <T>(fields: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(fields, key) ? fields[key] : undefined;

export const isTooLarge = (text: string) => Buffer.byteLength(text) > MOST_DATA_BYTES;

export function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/**
 * About the length of a value's JSON. A value can hold one part many times over, and so be far larger as text than in
 * memory. `known` keeps this from visiting a part twice.
 */
export function weigh(value: unknown, known = new WeakMap<object, number>()): number {
  if (typeof value === "string") return value.length + 2;
  if (typeof value !== "object" || value === null) return 1;
  let weight = known.get(value);
  if (weight === undefined) {
    weight = 1;
    known.set(value, weight);
    if (Array.isArray(value)) for (const item of value) weight += 1 + weigh(item, known);
    else for (const [key, member] of Object.entries(value)) weight += key.length + 4 + weigh(member, known);
    known.set(value, weight);
  }
  return weight;
}

const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** In ms, for an RFC 3339 timestamp. */
export function parseTimestamp(value: unknown): number | undefined {
  const ms = typeof value === "string" && TIMESTAMP.test(value) ? Date.parse(value) : Number.NaN;
  return Number.isNaN(ms) ? undefined : ms;
}
