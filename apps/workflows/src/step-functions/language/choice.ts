import type { ChoiceRule } from "./definition.ts";
import { runtimeError } from "./errors.ts";
import type { Departure, Evaluator } from "./evaluator.ts";
import { type Json, parseTimestamp } from "./json.ts";
import { type Roots, readPath } from "./paths.ts";

type Ordered = string | number | boolean;

/** Each gives nothing for a value of another type, which then matches no comparison. */
const TYPES: Record<string, (value: Json) => Ordered | undefined> = {
  String: (value) => (typeof value === "string" ? value : undefined),
  Numeric: (value) => (typeof value === "number" ? value : undefined),
  Boolean: (value) => (typeof value === "boolean" ? value : undefined),
  Timestamp: parseTimestamp,
};

const RELATIONS: Record<string, (a: Ordered, b: Ordered) => boolean> = {
  Equals: (a, b) => a === b,
  LessThan: (a, b) => a < b,
  GreaterThan: (a, b) => a > b,
  LessThanEquals: (a, b) => a <= b,
  GreaterThanEquals: (a, b) => a >= b,
};

interface Operator {
  /** Whether a definition may give it this operand. */
  takes(operand: Json): boolean;
  test(value: Json, operand: Json): boolean;
}

/** `*` stands for any text, and a backslash escapes. */
function matchesPattern(text: string, pattern: string): boolean {
  const parts = [""];
  for (const [token, escaped] of pattern.matchAll(/\\([*\\])|./gs)) {
    if (token === "*") parts.push("");
    else parts.push(`${parts.pop()}${escaped ?? token}`);
  }
  const [first = "", ...middle] = parts;
  const last = middle.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

const typeTest = (holds: (value: Json) => boolean): Operator => ({
  takes: (operand) => typeof operand === "boolean",
  test: (value, operand) => holds(value) === operand,
});

export const OPERATORS = new Map<string, Operator>([
  ["IsPresent", typeTest(() => true)],
  ["IsNull", typeTest((value) => value === null)],
  [
    "StringMatches",
    {
      takes: (operand) => typeof operand === "string",
      test: (value, pattern) => typeof value === "string" && matchesPattern(value, String(pattern)),
    },
  ],
]);
for (const [type, read] of Object.entries(TYPES)) {
  OPERATORS.set(
    `Is${type}`,
    typeTest((value) => read(value) !== undefined),
  );
  for (const [relation, holds] of Object.entries(RELATIONS)) {
    if (type === "Boolean" && relation !== "Equals") continue;
    const test = (value: Json, operand: Json) => {
      const [a, b] = [read(value), read(operand)];
      return a !== undefined && b !== undefined && holds(a, b);
    };
    OPERATORS.set(type + relation, { takes: (operand) => read(operand) !== undefined, test });
    OPERATORS.set(`${type}${relation}Path`, { takes: (operand) => typeof operand === "string", test });
  }
}

function holds(rule: ChoiceRule, roots: Roots): boolean {
  const { And, Or, Not, Variable = "$" } = rule;
  if (And) return And.every((part) => holds(part, roots));
  if (Or) return Or.some((part) => holds(part, roots));
  if (Not) return !holds(Not, roots);
  const [name = "", operand] = Object.entries(rule).find(([field]) => OPERATORS.has(field)) ?? [];
  if (name === "IsPresent") return (readPath(Variable, roots) !== undefined) === operand;
  const read = (path: string) => {
    const value = readPath(path, roots);
    if (value !== undefined) return value;
    throw runtimeError(`Invalid path '${path}': The choice state's condition path references an invalid value.`);
  };
  return OPERATORS.get(name)?.test(read(Variable), name.endsWith("Path") ? read(operand) : operand) ?? false;
}

/** The state's own `Assign` and `Output` go with its `Default`. */
export async function choose(evaluator: Evaluator): Promise<Departure> {
  const { state } = evaluator;
  for (const [i, rule] of (state.Choices ?? []).entries()) {
    const within = `Choices[${i}]/`;
    const isChosen = evaluator.isJsonata
      ? await evaluator.setting("Condition", "boolean", rule, within)
      : holds(rule, evaluator.roots());
    if (isChosen) return evaluator.leave(rule, within);
  }
  if (state.Default !== undefined) return evaluator.leave({ ...state, Next: state.Default });
  throw runtimeError("Failed to transition out of the state. The state does not point to a next state.");
}
