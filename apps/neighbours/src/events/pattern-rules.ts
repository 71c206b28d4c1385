import { enforce, forEachOf, isJsonObject, parseJson, type Rule } from "@slipway/aws-protocol";
import { compilePattern } from "./pattern.ts";
import { invalidPattern } from "./value-tests.ts";

/** An object in a list of values, such as `{ "prefix": "a" }`. */
type Filter = Record<string, unknown>;

const NEGATABLE = ["prefix", "suffix", "equals-ignore-case", "wildcard"];
const NOT_A_VALUE = "Value of anything-but must be an array or single string/number value.";

const isPlainValue = (value: unknown) => typeof value === "string" || typeof value === "number";

const RULES: Rule<Filter>[] = [
  {
    evidence: "LocalStack's recording content_anything_but_string_null_type",
    refuses: ({ "anything-but": excluded }) => (excluded === null || typeof excluded === "boolean") && NOT_A_VALUE,
  },
  {
    evidence: "LocalStack's recording content_anything_but_string_list_null_type",
    refuses: ({ "anything-but": excluded }) =>
      Array.isArray(excluded) &&
      !excluded.every(isPlainValue) &&
      "Inside anything but list, start|null|boolean is not supported.",
  },
  {
    evidence: "aws/event-ruler",
    refuses: ({ "anything-but": excluded }) =>
      Array.isArray(excluded) &&
      new Set(excluded.map((value) => typeof value)).size > 1 &&
      "Inside anything but list, either all values are number or string, mixed type is not supported",
  },
  {
    evidence: "cdk-preflight pattern-operator; LocalStack's recordings content_anything_prefix_*",
    refuses({ "anything-but": excluded }) {
      if (!isJsonObject(excluded)) return false;
      const [operator = "", operand] = Object.entries(excluded)[0] ?? [];
      if (!NEGATABLE.includes(operator)) return `Unsupported anything-but pattern: ${operator}`;
      if ([operand].flat().some(isJsonObject)) return NOT_A_VALUE;
      return /^(pre|suf)fix$/.test(operator) && [operand].flat().includes("") && "Null prefix/suffix not allowed";
    },
  },
  {
    evidence: "LocalStack's recording content_numeric; aws/event-ruler",
    refuses({ numeric }) {
      if (!Array.isArray(numeric) || numeric.length < 4) return false;
      const [lower, bottom, upper, top] = numeric;
      if (!lower.startsWith(">")) return "Too many elements in numeric expression";
      if (!upper.startsWith("<")) return `Bad numeric range operator: ${upper}`;
      return bottom >= top && "Bottom must be less than top";
    },
  },
];

function filtersIn(pattern: unknown): Filter[] {
  if (Array.isArray(pattern)) return pattern.filter(isJsonObject);
  if (!isJsonObject(pattern)) return [];
  return Object.entries(pattern).flatMap(([name, wanted]) =>
    name === "$or" && Array.isArray(wanted) ? wanted.flatMap(filtersIn) : filtersIn(wanted),
  );
}

/** Compiles a request's pattern. It also refuses what AWS does though it has a meaning, which a stored rule keeps. */
export function acceptPattern(text: string): ReturnType<typeof compilePattern> {
  const test = compilePattern(text);
  enforce(forEachOf(filtersIn, RULES), parseJson(text), invalidPattern);
  return test;
}
