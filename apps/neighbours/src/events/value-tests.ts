import { isIPv4, isIPv6 } from "node:net";
import { isJsonObject, refusal } from "@slipway/aws-protocol";
import { Address4, Address6 } from "ip-address";
import { wildcardTest } from "../wildcard.ts";

export const invalidPattern = (reason: string) =>
  refusal("InvalidEventPatternException")(`Event pattern is not valid. Reason: ${reason}`);

type ValueTest = (value: unknown) => boolean;
type FieldTest = (values: Set<unknown>) => boolean;

/** For a pattern's list of alternatives. The test takes all the values that an event has in that field. */
export function testForValues(alternatives: unknown[]): FieldTest {
  if (alternatives.length === 0) throw invalidPattern("Empty arrays are not allowed");
  const tests = alternatives.map((alternative): FieldTest => {
    if (Array.isArray(alternative)) throw invalidPattern("Match value must be String, number, true, false, or null");
    if (!isJsonObject(alternative)) return (values) => values.has(alternative);
    const [operator, operand] = soleEntry(alternative);
    if (operator === "exists") {
      if (typeof operand !== "boolean") throw invalidPattern("exists match pattern must be either true or false");
      return (values) => values.size > 0 === operand;
    }
    const test =
      operator === "numeric"
        ? numeric(operand)
        : operator === "anything-but"
          ? anythingBut(operand)
          : onText(operator, operand);
    return (values) => [...values].some(test);
  });
  return (values) => tests.some((test) => test(values));
}

function soleEntry(expression: Record<string, unknown>): [string, unknown] {
  const [entry, ...others] = Object.entries(expression);
  if (!entry || others.length > 0) throw invalidPattern("Only one key allowed in match expression");
  return entry;
}

const TEXT_OPERATORS = new Map<string, (operand: string) => (text: string) => boolean>([
  ["prefix", (start) => (text) => text.startsWith(start)],
  ["suffix", (end) => (text) => text.endsWith(end)],
  ["equals-ignore-case", (wanted) => (text) => text.toLowerCase() === wanted.toLowerCase()],
  [
    "wildcard",
    (pattern) => {
      if (pattern.replace(/\\./gs, "_").includes("**")) throw invalidPattern("Consecutive wildcard characters");
      return wildcardTest(pattern, false);
    },
  ],
  [
    "cidr",
    (block) => {
      const [Address, isOfFamily] = block.includes(":") ? [Address6, isIPv6] : [Address4, isIPv4];
      if (!block.includes("/") || !Address.isValid(block)) throw invalidPattern(`Malformed CIDR ${block}`);
      const range = new Address(block);
      return (text) => isOfFamily(text) && new Address(text).isInSubnet(range);
    },
  ],
]);

function onText(operator: string, operand: unknown): ValueTest {
  const compile = TEXT_OPERATORS.get(operator);
  if (!compile) throw invalidPattern(`Unrecognized match type ${operator}`);
  const caseless =
    isJsonObject(operand) && (operator === "prefix" || operator === "suffix")
      ? operand["equals-ignore-case"]
      : undefined;
  const wanted = typeof caseless === "string" ? caseless.toLowerCase() : operand;
  if (typeof wanted !== "string") throw invalidPattern(`${operator} match pattern must be a string`);
  const test = compile(wanted);
  return (value) => typeof value === "string" && test(caseless === undefined ? value : value.toLowerCase());
}

function anythingBut(operand: unknown): ValueTest {
  const [operator, operands] = isJsonObject(operand) ? soleEntry(operand) : [undefined, operand];
  const tests = [operands].flat().map((excluded): ValueTest => {
    if (operator !== undefined) return onText(operator, excluded);
    if (typeof excluded === "object" && excluded !== null)
      throw invalidPattern("Value of anything-but must be an array or single string/number value");
    return (value) => value === excluded;
  });
  if (tests.length === 0) throw invalidPattern("Empty arrays are not allowed");
  return (value) => !tests.some((test) => test(value));
}

const COMPARISONS = new Map<unknown, (value: number, bound: number) => boolean>([
  ["=", (value, bound) => value === bound],
  ["<", (value, bound) => value < bound],
  ["<=", (value, bound) => value <= bound],
  [">", (value, bound) => value > bound],
  [">=", (value, bound) => value >= bound],
]);

function numeric(operand: unknown): ValueTest {
  if (!Array.isArray(operand) || ![2, 4].includes(operand.length))
    throw invalidPattern("Value of numeric must be an array of one or two comparisons");
  const tests = (operand.length === 2 ? [operand] : [operand, operand.slice(2)]).map(([sign, bound]) => {
    const compare = COMPARISONS.get(sign);
    if (!compare || typeof bound !== "number") throw invalidPattern("A numeric comparison is an operator and a number");
    return (value: number) => compare(value, bound);
  });
  return (value) => typeof value === "number" && tests.every((test) => test(value));
}
