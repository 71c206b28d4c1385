import { type Fields, isFields, isScalar, type Path, type Value } from "@slipway/resource-types";
import { z } from "zod";
import type { TemplateDocument } from "./document.ts";

export const anyValue = z.custom<Value>((value) => value !== undefined, "is required");
export const anyFields = z.custom<Fields>(isFields, "must be a map");
export const scalarText = z.custom<string | number | boolean>(isScalar, "must be text").transform(String);

/** Reports only its first bad item. A report of every one could overflow the stack. */
export function listSchema<T>(item: z.ZodType<T>) {
  return z.preprocess((list) => {
    if (!Array.isArray(list)) return list;
    const bad = list.findIndex((each) => !item.safeParse(each).success);
    return bad < 0 ? list : list.slice(0, bad + 1);
  }, z.array(item));
}

/** A section of a template: at most `most` entries, with alphanumeric names. */
export function section<T>(entry: z.ZodType<T>, most: number) {
  const isName = (name: string) => /^[A-Za-z0-9]{1,255}$/.test(name);
  return anyFields
    .check(({ value, issues }) => {
      const names = Object.keys(value);
      const refuse = (message: string, path: string[]) => issues.push({ code: "custom", input: value, message, path });
      if (names.length > most) refuse(`has ${names.length} entries; the limit is ${most}`, []);
      for (const name of names) if (!isName(name)) refuse("is not an alphanumeric name of 1 to 255 characters", [name]);
    })
    .transform((fields): unknown => fields)
    .pipe(z.record(z.string(), entry))
    .default({});
}

/** Checks part of a template, and places the first fault. */
export function readPart<T>(schema: z.ZodType<T>, value: Value | undefined, at: Path, document: TemplateDocument): T {
  const result = schema.safeParse(value, {
    error(issue) {
      if (issue.code !== "invalid_type") return undefined;
      if (issue.input === undefined) return "is required";
      return `must be ${{ array: "a list", string: "text", number: "a number" }[String(issue.expected)] ?? "a map"}`;
    },
  });
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt key also makes the right one missing, and the misspelling is what helps.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const path = [...at, ...(issue?.path ?? []).map((step) => (typeof step === "number" ? step : String(step)))];
  if (issue?.code !== "unrecognized_keys") throw document.fault(path, `${path.at(-1)} ${issue?.message}.`);
  throw document.fault([...path, ...issue.keys.slice(0, 1)], `Invalid template property [${issue.keys.join(", ")}]`);
}
