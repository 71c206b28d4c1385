import { send } from "@slipway/targets";
import fc from "fast-check";
import { expect, it } from "vitest";
import { Field } from "./field.ts";
import { compilePattern } from "./pattern.ts";

const numRuns = 200 * Number(process.env.FUZZ_ROUNDS ?? 3);

const OPERATORS = ["prefix", "suffix", "equals-ignore-case", "wildcard", "anything-but", "numeric", "cidr", "exists"];
const TEXTS = [
  "",
  "a",
  "*a\\",
  "\ud800*",
  ">",
  "=",
  "10.0.0.0/8",
  "10.0.0.1",
  "::/0",
  "fe80::1%a",
  "::ffff:1.2.3.4/129",
];
const scalar = fc.constantFrom(...TEXTS, 0, -1, 1e308, true, false, null);
const name = fc.constantFrom("a", "b", "a.b", "", ".", "__proto__", "toString");
const jsonWith = (key) =>
  fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie("value"), { maxLength: 4 }), tie("object")),
    object: fc.dictionary(key, tie("value"), { maxKeys: 2 }),
  }));
const event = jsonWith(name).object;

it("refuses any pattern in EventBridge's words, or can try it on any event", () => {
  const operator = fc.constantFrom(...OPERATORS);
  const { value, object } = jsonWith(fc.oneof(name, operator, fc.constant("$or")));
  const filtered = fc.tuple(name, operator, value).map(([field, key, operand]) => ({ [field]: [{ [key]: operand }] }));
  const property = fc.property(fc.oneof(object, filtered), event, (pattern, sent) => {
    let outcome;
    try {
      outcome = compilePattern(JSON.stringify(pattern))(new Field(sent));
    } catch (error) {
      outcome = error.code ?? error;
    }
    expect([true, false, "InvalidEventPatternException"]).toContain(outcome);
  });
  fc.assert(property, { numRuns });
});

function leavesOf(value, path) {
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, path));
  if (typeof value !== "object" || value === null) return [[path.join("."), value]];
  return Object.entries(value).flatMap(([key, member]) => leavesOf(member, [...path, key]));
}

it("finds a value under its dotted path, and only there", () => {
  const property = fc.property(event, name, scalar, (sent, otherPath, otherValue) => {
    const leaves = leavesOf(sent, []);
    for (const [path, value] of [...leaves, [otherPath, otherValue]]) {
      const isThere = leaves.some((leaf) => leaf[0] === path && leaf[1] === value);
      expect(compilePattern(JSON.stringify({ [path]: [value] }))(new Field(sent))).toBe(isThere);
    }
  });
  fc.assert(property, { numRuns });
});

it("drops overrides that are too deep to be sent, rather than failing on them for ever", async () => {
  const target = { Arn: "arn:aws:batch:us-east-1:000000000000:job-queue/q", InputTransformer: {} };
  const input = `{"Parameters":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  await expect(send(undefined, { target, input }, 0)).rejects.toMatchObject({ code: "Undeliverable" });
});
