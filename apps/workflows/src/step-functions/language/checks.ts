// The small checks from which the rules for a definition are put together.
import type { StepFunctions } from "@slipway/aws-protocol";
import { isIntrinsic } from "./intrinsics.ts";
import { isObject, type Json, type JsonObject, own, parseTimestamp } from "./json.ts";
import { expressionIn, syntaxErrorIn } from "./jsonata.ts";
import { parsePath } from "./paths.ts";

export type Diagnostic = StepFunctions.ValidateStateMachineDefinitionDiagnostic;

interface Reading {
  diagnostics: Diagnostic[];
  isMachineJsonata: boolean;
}

/** A place in a definition, at which problems are reported. */
export class Place {
  readonly isJsonata: boolean;
  readonly #reading: Reading;
  readonly #location: string;

  constructor(reading: Reading, location = "", isJsonata = reading.isMachineJsonata) {
    this.isJsonata = isJsonata;
    this.#reading = reading;
    this.#location = location;
  }

  at(step: string | number): Place {
    const suffix = typeof step === "number" ? `[${step}]` : `/${step}`;
    return new Place(this.#reading, this.#location + suffix, this.isJsonata);
  }

  inJsonata(): Place {
    return new Place(this.#reading, this.#location, true);
  }

  inMachineLanguage(): Place {
    return new Place(this.#reading, this.#location);
  }

  report(message: string, code = "SCHEMA_VALIDATION_FAILED"): void {
    this.#reading.diagnostics.push({ severity: "ERROR", code, message, location: this.#location || "/" });
  }
}

export type Check = (value: Json, place: Place) => void;

/** The fields that an object may have: in both query languages, and in only one. */
export interface Fields {
  both?: Record<string, Check>;
  JSONPath?: Record<string, Check>;
  JSONata?: Record<string, Check>;
  required?: string[];
}

const must =
  (holds: (value: Json) => unknown, message: string): Check =>
  (value, place) => {
    if (!holds(value)) place.report(message);
  };

export const anything: Check = () => {};
export const text = must((value) => typeof value === "string", "Expected value of type [STRING]");
export const boolean = must((value) => typeof value === "boolean", "Expected value of type [BOOLEAN]");
export const timestamp = must(
  (value) => parseTimestamp(value) !== undefined,
  "String does not match RFC3339 timestamp",
);

export const oneOf = (...values: string[]) =>
  must(
    (value) => values.some((each) => each === value),
    `Value should be one of the following: [${values.join(", ")}]`,
  );

export const number =
  (least: number, most: number, type: "INTEGER" | "FLOAT" = "INTEGER"): Check =>
  (value, place) => {
    if (typeof value !== "number" || (type === "INTEGER" && !Number.isInteger(value))) {
      place.report(`Expected value of type [${type}]`);
    } else if (value < least) place.report(`Minimum value is ${least}`);
    else if (value > most) place.report(`Maximum value is ${most}`);
  };

const pathIn = (value: Json) => (typeof value === "string" ? parsePath(value) : undefined);
const isPathOrCall = (value: Json) => pathIn(value) || (typeof value === "string" && isIntrinsic(value));

export const path = must(pathIn, "Value is not a valid JSONPath");
export const pathOrNull = must((value) => value === null || pathIn(value), "Value is not a valid JSONPath");
export const pathOrCall = must(isPathOrCall, "Value must be a valid JSONPath or a valid intrinsic function call");
export const resultPath = must(
  (value) => value === null || (pathIn(value)?.root === "$" && !pathIn(value)?.query),
  "Value is not a Reference Path",
);

/** Data with expressions in it, in the place's query language. */
export const template: Check = (value, place) => {
  if (Array.isArray(value)) for (const [i, item] of value.entries()) template(item, place.at(i));
  else if (isObject(value))
    for (const [key, member] of Object.entries(value)) templateMember(value, key, member, place);
  else if (place.isJsonata && typeof value === "string") expression(value, place);
};

function templateMember(holder: JsonObject, key: string, member: Json, place: Place): void {
  if (place.isJsonata || !key.endsWith(".$")) template(member, place.at(key));
  else if (!isPathOrCall(member)) {
    place.report(`The value for the field '${key}' must be a valid JSONPath or a valid intrinsic function call`);
  } else if (Object.hasOwn(holder, key.slice(0, -2))) {
    place.report(`The fields '${key}' and '${key.slice(0, -2)}' cannot both be given`);
  }
}

function expression(value: string, place: Place): void {
  const source = expressionIn(value);
  const isHalfMarked = source === undefined && (value.startsWith("{%") || value.endsWith("%}"));
  const problem = isHalfMarked ? "An expression starts with '{%' and ends with '%}'" : source && syntaxErrorIn(source);
  if (problem) place.report(problem, "INVALID_JSONATA_EXPRESSION");
}

/** A constant that passes `check`, or in JSONata an expression. */
export const computed =
  (check: Check): Check =>
  (value, place) =>
    (place.isJsonata && expressionIn(value) !== undefined ? template : check)(value, place);

export const objectTemplate = computed((value, place) =>
  isObject(value) ? template(value, place) : place.report("Expected value of type [OBJECT]"),
);

export const listOf =
  (check: Check, mayBeEmpty = false): Check =>
  (value, place) => {
    if (!Array.isArray(value)) return place.report("Expected value of type [ARRAY]");
    if (value.length === 0 && !mayBeEmpty) place.report("Value cannot be empty");
    for (const [i, item] of value.entries()) check(item, place.at(i));
  };

export const merge = (...parts: Fields[]): Fields => ({
  both: Object.assign({}, ...parts.map(({ both }) => both)),
  JSONPath: Object.assign({}, ...parts.map(({ JSONPath }) => JSONPath)),
  JSONata: Object.assign({}, ...parts.map(({ JSONata }) => JSONata)),
  required: parts.flatMap(({ required = [] }) => required),
});

/** A field and its twin whose name ends in `Path`. */
export const setting = (name: string, check: Check, twin = path): Fields => ({
  both: { [name]: computed(check) },
  JSONPath: { [`${name}Path`]: twin },
});

/** `more` checks how the fields go together. */
export const object =
  (fields: Fields, more?: (value: JsonObject, place: Place) => void): Check =>
  (value, place) => {
    if (!isObject(value)) return place.report("Expected value of type [OBJECT]");
    const [language, other] = place.isJsonata ? (["JSONata", "JSONPath"] as const) : (["JSONPath", "JSONata"] as const);
    const checks = { Comment: text, ...fields.both, ...fields[language] };
    const missing = fields.required?.filter((name) => !Object.hasOwn(value, name)) ?? [];
    if (missing.length > 0) place.report(`These fields are required: [${missing.join(", ")}]`);
    for (const [name, member] of Object.entries(value)) {
      const check = own<Check>(checks, name);
      if (check) check(member, place.at(name));
      else if (own(fields[other] ?? {}, name)) {
        place.report(
          `The QueryLanguage is set to '${language}', but field '${name}' is only supported for the '${other}' QueryLanguage`,
        );
      } else place.report(`Field '${name}' is not supported`);
      if (Object.hasOwn(value, `${name}Path`) && name !== "Result" && name !== "Output") {
        place.report(`Only one of the following fields is allowed: [${name}, ${name}Path]`);
      }
    }
    more?.(value, place);
  };

export function exactlyOne(names: string[], value: JsonObject, place: Place): void {
  if (names.filter((name) => Object.hasOwn(value, name)).length === 1) return;
  place.report(`Exactly one of the following fields is required: [${names.join(", ")}]`);
}
