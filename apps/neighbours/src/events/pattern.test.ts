import fc from "fast-check";
import { expect, it } from "vitest";
import { wildcardTest } from "../wildcard.ts";
import { compilePattern } from "./pattern.ts";
import { inputFor } from "./target-input.ts";

const EVENT = {
  text: "Report.CSV",
  count: 5,
  nothing: null,
  address: "10.0.0.7",
  tags: { "prefect.io/run": "r1" },
  containers: [{ exitCode: 0 }, { exitCode: 3 }],
};

it.each([
  [{ text: ["a", "Report.CSV"] }, { text: ["report.csv"] }],
  [{ count: [5] }, { count: ["5"] }],
  [{ nothing: [null] }, { absent: [null] }],
  [{ text: [{ prefix: "Rep" }] }, { count: [{ prefix: "5" }] }],
  [{ text: [{ suffix: { "equals-ignore-case": ".csv" } }] }, { text: [{ suffix: ".csv" }] }],
  [{ text: [{ "equals-ignore-case": "REPORT.csv" }] }, { text: [{ "equals-ignore-case": "report" }] }],
  [{ text: [{ wildcard: "R*.C*" }] }, { text: [{ wildcard: "R?port*" }] }],
  [{ count: [{ numeric: [">", 0, "<=", 5] }] }, { count: [{ numeric: [">", 0, "<", 5] }] }],
  [{ address: [{ cidr: "10.0.0.0/24" }] }, { text: [{ cidr: "10.0.0.0/24" }] }],
  [{ constructor: [{ exists: false }] }, { tags: [{ exists: true }] }],
  [{ containers: { exitCode: [{ "anything-but": 0 }] } }, { containers: { exitCode: [{ "anything-but": [0, 3] }] } }],
  [{ text: [{ "anything-but": { prefix: ["x", "y"] } }] }, { absent: [{ "anything-but": "x" }] }],
  [{ tags: { "prefect.io/run": ["r1"] }, "containers.exitCode": [3] }, { tags: { prefect: ["r1"] } }],
  [{ $or: [{ count: [1] }, { text: [{ exists: true }] }] }, { count: [5], $or: [{ text: ["a"] }, { text: ["b"] }] }],
])("matches %j but not %j", (...patterns) => {
  expect(patterns.map((pattern) => compilePattern(JSON.stringify(pattern))(EVENT))).toEqual([true, false]);
});

it.each([
  "[]",
  "{}",
  '{"a":"b"}',
  '{"a":[]}',
  '{"a":[{"regex":"x"}]}',
  '{"a":[{"numeric":[">"]}]}',
  '{"$or":[{"a":[1]}]}',
])("refuses the pattern %s", (pattern) => expect(() => compilePattern(pattern)).toThrow("Event pattern is not valid"));

it("matches a wildcard as a regular expression would", () => {
  const made = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  fc.assert(
    fc.property(made("a", "b", "*", "?"), made("a", "b"), (pattern, text) => {
      const expression = new RegExp(`^${pattern.replaceAll("?", ".").replaceAll("*", ".*")}$`);
      expect(wildcardTest(pattern, true)(text)).toBe(expression.test(text));
    }),
  );
});

it("keeps an event's text as text in a transformer's JSON", () => {
  const InputTransformer = {
    InputPathsMap: { it: "$.list[0]" },
    InputTemplate: '{"bare": <it>, "quoted": "\\"<it>!"}',
  };
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.constantFrom('", "x": "', "<it>", "$&")), (text) => {
      const input = inputFor({ InputTransformer }, { list: [text] }, { arn: "a", name: "n" }, 0);
      expect(JSON.parse(input)).toEqual({ bare: text, quoted: `"${text}!` });
    }),
  );
});
