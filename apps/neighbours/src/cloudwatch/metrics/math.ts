// Metric math, worked out for one period at a time.
import { invalid } from "../errors.ts";

type Value = number | undefined;

export interface Term {
  /** It reads no metric, so it has a value in every period. */
  isConstant: boolean;
  at(timeMs: number): Value;
}

const TOKEN = /\d+(?:\.\d+)?(?:e[+-]?\d+)?|\w+|[<>=!]=|&&|\|\||\S/g;
/** Each takes stack. */
const MOST_BRACKETS = 100;

const or = (a: number, b: number) => Number(a !== 0 || b !== 0);
const and = (a: number, b: number) => Number(a !== 0 && b !== 0);

/** From the loosest to the tightest. */
const OPERATORS: Record<string, (a: number, b: number) => number>[] = [
  { OR: or, "||": or },
  { AND: and, "&&": and },
  {
    "==": (a, b) => Number(a === b),
    "!=": (a, b) => Number(a !== b),
    "<": (a, b) => Number(a < b),
    "<=": (a, b) => Number(a <= b),
    ">": (a, b) => Number(a > b),
    ">=": (a, b) => Number(a >= b),
  },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "*": (a, b) => a * b, "/": (a, b) => a / b },
  { "^": (a, b) => a ** b },
];

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
const ofOne = (apply: (value: number) => number) => ({
  counts: [1],
  apply: ([value]: Value[]) => (value === undefined ? undefined : apply(value)),
});
const ofList = (apply: (values: number[]) => number) => ({
  apply(values: Value[]) {
    const present = values.filter((value) => value !== undefined);
    return present.length > 0 ? apply(present) : undefined;
  },
});

/** One with no `counts` of arguments takes a list in brackets. */
const FUNCTIONS: Record<string, { counts?: number[]; apply(values: Value[]): Value }> = {
  ABS: ofOne(Math.abs),
  CEIL: ofOne(Math.ceil),
  FLOOR: ofOne(Math.floor),
  FILL: { counts: [2], apply: ([value, filler]) => value ?? filler },
  IF: { counts: [2, 3], apply: ([test, yes, no]) => (test === undefined ? undefined : test ? (yes ?? 0) : no) },
  SUM: ofList(sum),
  AVG: ofList((values) => sum(values) / values.length),
  MIN: ofList((values) => Math.min(...values)),
  MAX: ofList((values) => Math.max(...values)),
};

const constant = (value: number): Term => ({ isConstant: true, at: () => value });
const own = <T>(table: Record<string, T>, key = "") => (Object.hasOwn(table, key) ? table[key] : undefined);

/** As on AWS, a missing value counts as 0 beside another metric's, and a division by 0 gives none. */
function combine(left: Term, apply: (a: number, b: number) => number, right: Term): Term {
  const isConstant = left.isConstant && right.isConstant;
  return {
    isConstant,
    at(timeMs) {
      const [a, b] = [left.at(timeMs), right.at(timeMs)];
      const hasData = (a !== undefined && !left.isConstant) || (b !== undefined && !right.isConstant);
      const result = apply(a ?? 0, b ?? 0);
      return (hasData || isConstant) && Number.isFinite(result) ? result : undefined;
    },
  };
}

/** `termOf` gives the query with an id, if there is one. */
export function compileMath(expression: string, termOf: (id: string) => Term | undefined): Term {
  const tokens = Array.from(expression.match(TOKEN) ?? []);
  const refuse = (why: string) => invalid(`Error in expression '${expression}': ${why}`);
  const take = (token: string) => tokens[0] === token && tokens.shift() !== undefined;
  const expect = (token: string) => {
    if (!take(token)) throw refuse(`expected '${token}'`);
  };

  function binary(level = 0): Term {
    const operators = OPERATORS[level];
    if (!operators) return operand();
    let term = binary(level + 1);
    for (let apply = own(operators, tokens[0]); apply; apply = own(operators, tokens[0])) {
      tokens.shift();
      term = combine(term, apply, binary(level + 1));
    }
    return term;
  }

  function operand(): Term {
    const token = tokens.shift() ?? "";
    if (token === "-") return combine(constant(0), (a, b) => a - b, operand());
    if (token === "(") {
      const term = binary();
      expect(")");
      return term;
    }
    if (/^\d/.test(token) && Number.isFinite(Number(token))) return constant(Number(token));
    const term = /^[A-Z]/.test(token) ? call(token) : termOf(token);
    if (!term) throw refuse(`'${token}' is neither a query's id, nor a function that Slipway has`);
    return term;
  }

  function call(name: string): Term | undefined {
    const { counts, apply } = own(FUNCTIONS, name) ?? {};
    if (!apply) return undefined;
    for (const token of counts ? "(" : "([") expect(token);
    const terms = [binary()];
    while (take(",")) terms.push(binary());
    for (const token of counts ? ")" : "])") expect(token);
    if (counts && !counts.includes(terms.length)) throw refuse(`${name} takes ${counts.join(" or ")} arguments`);
    return {
      isConstant: terms.every(({ isConstant }) => isConstant),
      at: (timeMs) => apply(terms.map((term) => term.at(timeMs))),
    };
  }

  if (tokens.filter((token) => token === "(").length > MOST_BRACKETS) throw refuse("it has too many brackets");
  const term = binary();
  if (tokens.length > 0) throw refuse(`unexpected '${tokens[0]}'`);
  return term;
}
