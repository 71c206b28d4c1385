import { JSONPathEnvironment, type JSONPathQuery } from "json-p3";
import { runtimeError, StateError } from "./errors.ts";
import { isObject, type Json, type JsonObject, MOST_DATA_BYTES, own } from "./json.ts";
import { withTimeLimit } from "./time-limit.ts";

type Step = string | number;

export interface Path {
  /** `$` for the data, `$$` for the context object, or a variable's name. */
  root: string;
  /** A reference path has only these. */
  steps: Step[];
  /** The whole path, if it can match many nodes. */
  query?: JSONPathQuery;
}

/** What a path can read. */
export interface Roots {
  data: Json;
  context: JsonObject;
  variables: JsonObject;
}

const ROOT = /^\$(\$|\p{ID_Start}\p{ID_Continue}*)?/u;
/** AWS takes names after a dot that RFC 9535 does not, such as `$.aws:id` and `$.1st`. */
const STEP = /^(?:\.((?:[^\s.[\]*()\\]|\\.)+)|\.?\[\s*(?:(-?\d+)|'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")\s*\])/;
const environment = new JSONPathEnvironment({ maxRecursionDepth: 1000 });

/** Nothing if it is no path. */
export function parsePath(text: string): Path | undefined {
  const [start, rootName] = ROOT.exec(text) ?? [];
  if (!start) return undefined;
  const root = rootName === "$" ? "$$" : (rootName ?? "$");
  const steps: Step[] = [];
  let rest = text.slice(start.length).trimEnd();
  for (let match = STEP.exec(rest); match; match = STEP.exec(rest)) {
    const [whole, dotted, index, singleQuoted, doubleQuoted] = match;
    const name =
      dotted?.replace(/\\(.)/g, "$1") ??
      singleQuoted?.replace(/\\(['\\])/g, "$1") ??
      doubleQuoted?.replace(/\\(["\\])/g, "$1");
    steps.push(name ?? Number(index));
    rest = rest.slice(whole.length);
  }
  if (rest === "") return { root, steps };
  try {
    const prefix = steps.map((step) => `[${JSON.stringify(step)}]`).join("");
    return { root, steps, query: environment.compile(`$${prefix}${rest.replace(/^\.\[/, "[")}`) };
  } catch {
    return undefined;
  }
}

function childOf(value: Json | undefined, step: Step): Json | undefined {
  if (typeof step === "number") return Array.isArray(value) ? value.at(step) : undefined;
  return isObject(value) ? own(value, step) : undefined;
}

function rootOf({ root }: Path, { data, context, variables }: Roots): Json | undefined {
  if (root === "$") return data;
  return root === "$$" ? context : own(variables, root);
}

/** Nothing if the path leads nowhere. One that can match many nodes gives a list. */
export function readPath(text: string, roots: Roots): Json | undefined {
  const path = parsePath(text);
  if (!path) throw runtimeError(`Invalid path '${text}'`);
  const { query, steps } = path;
  const root = rootOf(path, roots);
  const value = steps.reduce(childOf, root);
  if (!query || value === undefined) return value;
  try {
    return withTimeLimit(() => matchesOf(query, root));
  } catch (error) {
    throw runtimeError(`Invalid path '${text}' : ${Reflect.get(Object(error), "message")}`);
  }
}

function matchesOf(query: JSONPathQuery, root: Json | undefined): Json[] {
  const matches: Json[] = [];
  for (const { value } of query.lazyQuery(root)) {
    if (matches.push(value as Json) > MOST_DATA_BYTES) throw new Error("It matches too many nodes");
  }
  return matches;
}

/** As `readPath`, for a path that must lead somewhere. */
export function requirePath(text: string, roots: Roots): Json {
  const value = readPath(text, roots);
  if (value !== undefined) return value;
  const { steps = [], ...path } = parsePath(text) ?? { root: "$" };
  const root = rootOf({ ...path, steps }, roots);
  const missing = steps.findIndex((_, i) => steps.slice(0, i + 1).reduce(childOf, root) === undefined) + 1;
  const shown = steps.slice(0, missing).map((step) => (typeof step === "number" ? `[${step}]` : `['${step}']`));
  const problem = missing === steps.length ? "No results for path:" : "Missing property in path";
  throw runtimeError(`Invalid path '${text}' : ${problem} $${shown.join("")}`);
}

/** A copy of `target` with `value` at a reference path. Objects on the way are made as needed. */
export function writePath(text: string, target: Json, value: Json): Json {
  const write = (parent: Json | undefined, [step, ...rest]: Step[]): Json => {
    if (step === undefined) return value;
    const child = childOf(parent, step);
    if (typeof step === "string" && (parent === undefined || isObject(parent))) {
      return { ...parent, [step]: write(child, rest) };
    }
    if (typeof step === "number" && Array.isArray(parent) && child !== undefined) {
      return parent.with(step, write(child, rest));
    }
    throw new StateError("States.ResultPathMatchFailure", `Unable to apply ResultPath '${text}' to the state's input.`);
  };
  return write(target, parsePath(text)?.steps ?? []);
}
