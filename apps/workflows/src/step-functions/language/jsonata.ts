import { setImmediate } from "node:timers/promises";
import jsonata from "jsonata";
import { QUERY_EVALUATION_ERROR, StateError } from "./errors.ts";
import { HASH_ALGORITHMS, hash, type NewId, partition, randomFrom, range } from "./functions.ts";
import { type Json, type JsonObject, MOST_DATA_BYTES, weigh } from "./json.ts";
import { MOST_EVALUATION_MS, withTimeLimit } from "./time-limit.ts";

/** Of any value on the way to a result, and of all the texts that are made on the way. */
const MOST_WEIGHT = 16 * MOST_DATA_BYTES;
const MOST_TEXT_MADE = 1024 * MOST_DATA_BYTES;
const MOST_ITEMS = MOST_DATA_BYTES;
const SLICE_MS = 20;
const AFTER_EACH_STEP = Symbol.for("jsonata.__evaluate_exit");

class TimeLimitedRegExp extends RegExp {
  override exec(text: string): RegExpExecArray | null {
    return withTimeLimit(() => super.exec(text));
  }
}

const OPTIONS = {
  stack: 1000,
  sequence: MOST_ITEMS,
  RegexEngine: TimeLimitedRegExp as RegExpConstructor,
};

/** The expression between `{%` and `%}`, if the value is one. */
export const expressionIn = (value: unknown) =>
  typeof value === "string" && value.length >= 4 && value.startsWith("{%") && value.endsWith("%}")
    ? value.slice(2, -2).trim()
    : undefined;

function describe(error: unknown): string {
  const { code, message } = Object(error);
  return code ? `${code}: ${message}` : String(message);
}

export function syntaxErrorIn(expression: string): string | undefined {
  try {
    jsonata(expression);
    return undefined;
  } catch (error) {
    return describe(error);
  }
}

function refuse(message: string): never {
  throw new Error(message);
}

/** The functions that AWS adds, and the one that it takes away. */
function addFunctions(compiled: jsonata.Expression, newId: NewId): void {
  const add = compiled.registerFunction.bind(compiled);
  add(
    "partition",
    (items?: Json[], size = items?.length) => {
      if (size < 0) refuse("Second argument must be zero or greater");
      return items?.length && size >= 1 ? partition(items, Math.floor(size)) : undefined;
    },
    "<an?:a>",
  );
  add(
    "range",
    (first: number, last: number, step = 1) => {
      if (first === undefined || last === undefined || Math.floor(step) === 0) return undefined;
      const items = range(Math.floor(first), Math.floor(last), Math.floor(step), MOST_ITEMS);
      if (!items) refuse("The range has too many items");
      return items.length > 1 ? items : items[0];
    },
    "<nnn?:a>",
  );
  add(
    "hash",
    (text: string | undefined, algorithm: string) => {
      if (!HASH_ALGORITHMS.some((name) => name === algorithm)) {
        refuse(`Hash algorithm '${algorithm}' must be one of ${HASH_ALGORITHMS.join(", ")}`);
      }
      return text === undefined ? undefined : hash(text, algorithm);
    },
    "<ss:s>",
  );
  add("random", (seed?: number) => randomFrom(seed ?? newId()), "<n?:n>");
  add("uuid", () => newId(), "<:s>");
  add("parse", (text?: string) => (text === undefined ? undefined : JSON.parse(text)), "<s:x>");
  add("eval", () => refuse("$eval is not available: use $parse"));
}

const isFunction = (value: unknown) =>
  typeof value === "function" || Object(value)._jsonata_lambda === true || Object(value)._jsonata_function === true;

/** Gives the step that lets other work in after each slice of time. Only the expression's own time counts against it. */
function timeSlicer(): () => Promise<void> | undefined {
  let [spentMs, sliceBeganAt] = [0, performance.now()];
  let pause: Promise<void> | undefined;
  return () => {
    const sliceMs = performance.now() - sliceBeganAt;
    if (pause || sliceMs < SLICE_MS) return pause;
    spentMs += sliceMs;
    if (spentMs > MOST_EVALUATION_MS) refuse("Expression evaluation time limit exceeded");
    pause = setImmediate().then(() => {
      pause = undefined;
      sliceBeganAt = performance.now();
    });
    return pause;
  };
}

function limitTimeAndMemory(compiled: jsonata.Expression): void {
  const endSliceIfDue = timeSlicer();
  const known = new WeakMap<object, number>();
  let textMade = 0;
  const check = ({ type }: jsonata.ExprNode, _input: unknown, _environment: unknown, result: unknown) => {
    if (typeof result === "string" && (type === "function" || type === "binary")) textMade += result.length;
    // What is only read is there already.
    const weight = type === "variable" || type === "name" || isFunction(result) ? 0 : weigh(result, known);
    if (weight > MOST_WEIGHT || textMade > MOST_TEXT_MADE) refuse("Expression evaluation memory limit exceeded");
    return endSliceIfDue();
  };
  // The library's types leave out that a name may be a symbol.
  compiled.assign(AFTER_EACH_STEP as unknown as string, check);
}

export const queryError = (expression: string, location: string, problem: string) =>
  new StateError(
    QUERY_EVALUATION_ERROR,
    `The JSONata expression '${expression}' specified for the field '${location}' ${problem}`,
    location,
  );

export async function evaluateJsonata(
  expression: string,
  location: string,
  variables: JsonObject,
  newId: NewId,
): Promise<Json> {
  let result: unknown;
  try {
    const compiled = jsonata(expression, OPTIONS);
    addFunctions(compiled, newId);
    limitTimeAndMemory(compiled);
    result = await compiled.evaluate(undefined, variables);
  } catch (error) {
    throw queryError(expression, location, `threw an error during evaluation. ${describe(error)}`);
  }
  if (result === undefined) throw queryError(expression, location, "returned nothing (undefined).");
  // The copy sheds the marks that the library leaves on its lists.
  const text = JSON.stringify(result, (_key, value) => {
    if (isFunction(value)) throw queryError(expression, location, "returned an unsupported result type.");
    return value;
  });
  return JSON.parse(text);
}
