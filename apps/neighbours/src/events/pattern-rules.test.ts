import { expect, it } from "vitest";
import { compilePattern } from "./pattern.ts";
import { acceptPattern } from "./pattern-rules.ts";

it.each([
  [{ "anything-but": null }, "single string/number"],
  [{ "anything-but": true }, "single string/number"],
  [{ "anything-but": ["a", null] }, "null|boolean"],
  [{ "anything-but": ["a", 1] }, "mixed type"],
  [{ "anything-but": { cidr: "10.0.0.0/8" } }, "Unsupported anything-but"],
  [{ "anything-but": { prefix: "" } }, "Null prefix"],
  [{ "anything-but": { suffix: { "equals-ignore-case": "a" } } }, "single string/number"],
  [{ numeric: [">", 0, ">", 1] }, "Bad numeric range operator"],
  [{ numeric: ["<", 1, ">", 0] }, "Too many elements"],
  [{ numeric: [">", 1, "<", 0] }, "Bottom must be less"],
])("refuses %j in a request, and still reads it in a stored rule", (filter, words) => {
  const pattern = JSON.stringify({ $or: [{ source: ["a"] }, { detail: { field: ["a", filter] } }] });
  expect(() => acceptPattern(pattern)).toThrow(words);
  expect(() => compilePattern(pattern)).not.toThrow();
});
