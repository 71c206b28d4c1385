export type Value = string | number | boolean | Value[] | Fields;
export type Fields = { [key: string]: Value };
export type Path = (string | number)[];

/** Stands for a value that is not known yet, such as the ARN of a resource that is still to be made. */
export const PENDING = "{{resolve:pending}}";

export const hasReference = (value: Value | undefined) => typeof value === "string" && value.includes("{{resolve:");

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isScalar = (value: unknown): value is string | number | boolean =>
  ["string", "number", "boolean"].includes(typeof value);

/** Keys are users' text, so `constructor` must find nothing. */
export const own = <T>(fields: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(fields, key) ? fields[key] : undefined;

export function textsIn(value: Value | undefined): string[] {
  if (typeof value === "object") return Object.values(value).flatMap(textsIn);
  return typeof value === "string" ? [value] : [];
}

export const isPending = (value: Value | undefined) => textsIn(value).includes(PENDING);

export function mapTexts(value: Value, change: (text: string) => Value): Value {
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (isFields(value)) return mapFields(value, (member) => mapTexts(member, change));
  return typeof value === "string" ? change(value) : value;
}

/** A member for which `change` gives nothing is left out. */
export function mapFields(fields: Fields, change: (member: Value, key: string) => Value | undefined): Fields {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, member]) => {
      const changed = change(member, key);
      return changed === undefined ? [] : [[key, changed]];
    }),
  );
}

/** To CloudFormation every scalar is text, so 1 and "1" are the same. */
export function sameValue(a: Value | undefined, b: Value | undefined): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => sameValue(item, b[i]));
  if (isFields(a) && isFields(b)) return changedKeys(a, b).length === 0;
  return isScalar(a) && isScalar(b) ? String(a) === String(b) : a === b;
}

export function changedKeys(a: Fields, b: Fields): string[] {
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].filter((key) => !sameValue(own(a, key), own(b, key)));
}

export const isTrue = (value: Value | undefined) => isScalar(value) && /^(true|yes|on)$/i.test(String(value));

/** A template writes these as ISO times, and an API takes them in seconds. */
export const withTimesInSeconds = (fields: Fields, ...keys: string[]) =>
  mapFields(fields, (value, key) => (keys.includes(key) && isScalar(value) && Date.parse(`${value}`) / 1000) || value);
