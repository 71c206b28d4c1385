import type { AwsService, OperationTable, ServiceModel, Shape } from "@slipway/aws-protocol";
import { resourceFault } from "./errors.ts";
import { type Fields, hasReference, isFields, isScalar, isTrue, own, PENDING, type Value } from "./values.ts";

/** Where CloudFormation's name differs from the API's by more than case. Tried only if the API lacks the first. */
const API_NAMES: Record<string, string> = {
  ClusterName: "cluster",
  ClusterSettings: "settings",
  GroupDescription: "description",
  ManagedPolicyName: "policyname",
  PlacementStrategies: "placementstrategy",
  ProxyConfigurationProperties: "properties",
  ReplicaRegions: "addreplicaregions",
  TagList: "tags",
};
/** These steer a call, and are no part of a resource. */
const CALL_MEMBERS = /^(ClientToken|ClientRequestToken|DryRun|Overwrite|TagSpecifications)$/i;
/** A template writes these as JSON, and the API takes them as text. */
const JSON_TEXT = /(Document|EventPattern)$/;

/** Shapes for properties that the create call does not take. */
const PLAIN: Pick<ServiceModel, "shapes"> = {
  shapes: {
    text: { type: "string" },
    texts: { type: "list", member: "text" },
    integer: { type: "integer" },
    boolean: { type: "boolean" },
  },
};

type PlainTypes = { text: string; texts: string[]; integer: number; boolean: boolean };
type PlainFields<Kinds extends Record<string, keyof PlainTypes>> = { [Key in keyof Kinds]?: PlainTypes[Kinds[Key]] };

/** Properties as an operation's input. */
export function toInput<Operations extends OperationTable<Operations>, Name extends keyof Operations & string>(
  { model }: AwsService<Operations, unknown>,
  operation: Name,
  properties: Fields,
): Operations[Name]["input"] {
  return convert(model, model.operations[operation]?.input ?? "", properties, "#");
}

/** One property as one of a model's structures. */
export function toShape<Shapes, Name extends keyof Shapes & string>(
  { model }: AwsService<unknown, Shapes>,
  shape: Name,
  value: Value | undefined,
  path: string,
): Shapes[Name] | undefined {
  return value === undefined ? undefined : convert(model, shape, value, `#/${path}`);
}

/** A list that may be absent, with each item read by `read`. */
export function readEach<T>(list: Value | undefined, path: string, read: (item: Value, path: string) => T): T[] {
  if (list === undefined || list === PENDING) return [];
  if (!Array.isArray(list)) throw resourceFault(`${path}: expected type: JSONArray`);
  return list.map((item, i) => read(item, `${path}/${i}`));
}

/** Properties that no API shape matches, as `kinds` lists them. */
export function toPlain<const Kinds extends Record<string, keyof PlainTypes>>(
  kinds: Kinds,
  value: Value | undefined,
  { path = "#", required = [] }: { path?: string; required?: (keyof Kinds & string)[] } = {},
): PlainFields<Kinds> {
  const shapes = { ...PLAIN.shapes, "": { type: "structure", members: kinds, required } satisfies Shape };
  return convert({ shapes }, "", value ?? {}, path);
}

/** Splits off the properties that `kinds` lists, and gives them and the rest. */
export function takePlain<const Kinds extends Record<string, keyof PlainTypes>>(
  kinds: Kinds,
  properties: Fields,
): [PlainFields<Kinds>, Fields] {
  const part = (isTaken: boolean) =>
    Object.fromEntries(Object.entries(properties).filter(([key]) => Object.hasOwn(kinds, key) === isTaken));
  return [toPlain(kinds, part(true)), part(false)];
}

/** `T` is the type that was generated from the shape, which is what makes the cast true. */
export function convert<T>(model: Pick<ServiceModel, "shapes">, shapeName: string, value: Value, path: string): T {
  return convertValue(model.shapes, shapeName, value, path) as T;
}

function convertValue(shapes: ServiceModel["shapes"], shapeName: string, value: Value, path: string): unknown {
  const shape = shapes[shapeName];
  if (!shape) throw new Error(`The model lacks the shape ${shapeName}`);
  if (value === PENDING || shape.type === "document") return value;
  const wrongType = (expected: string) => resourceFault(`${path}: expected type: ${expected}`);
  switch (shape.type) {
    case "structure":
      if (!isFields(value)) throw wrongType("JSONObject");
      // A structure without members is how a model marks free JSON.
      return Object.keys(shape.members).length === 0 && path !== "#"
        ? value
        : convertMembers(shapes, shape, value, path);
    case "list":
      if (!Array.isArray(value)) throw wrongType("JSONArray");
      return value.map((item, i) => convertValue(shapes, shape.member, item, `${path}/${i}`));
    case "map":
      if (!isFields(value)) throw wrongType("JSONObject");
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, convertValue(shapes, shape.value, item, `${path}/${key}`)]),
      );
    default:
      return toScalar(shape.type, value, path);
  }
}

/** To CloudFormation every scalar is text, so each is read as the type that its place needs. */
export function toScalar(type: string, value: Value, path: string): Value {
  const wrongType = (expected: string) => resourceFault(`${path}: expected type: ${expected}`);
  if (type === "string" || type === "blob") {
    if (isFields(value) && JSON_TEXT.test(path)) return JSON.stringify(value);
    if (!isScalar(value)) throw wrongType("String");
    return String(value);
  }
  if (hasReference(value)) return value;
  if (type === "boolean") {
    if (!isScalar(value) || !/^(true|false|yes|no|on|off)$/i.test(String(value))) throw wrongType("Boolean");
    return isTrue(value);
  }
  const number = isScalar(value) && /\d/.test(String(value)) ? Number(value) : Number.NaN;
  const isWhole = type === "integer" || type === "long";
  if (isWhole ? Number.isSafeInteger(number) : Number.isFinite(number)) return number;
  throw wrongType(isWhole ? "Integer" : "Number");
}

function convertMembers(
  shapes: ServiceModel["shapes"],
  { members, required = [] }: Shape & { type: "structure" },
  fields: Fields,
  path: string,
): object {
  const known = new Map(Object.entries(members).map((member) => [member[0].toLowerCase(), member]));
  const converted = new Map<string, unknown>();
  for (const [key, value] of Object.entries(fields)) {
    const [name, shapeName] = known.get(key.toLowerCase()) ?? known.get(own(API_NAMES, key) ?? "") ?? [];
    if (!name || !shapeName || !/^[A-Z]/.test(key) || CALL_MEMBERS.test(key) || converted.has(name)) {
      throw resourceFault(`${path}: extraneous key [${key}] is not permitted, or Slipway does not support it`);
    }
    converted.set(name, convertValue(shapes, shapeName, value, `${path}/${key}`));
  }
  const missing = required.find((name) => !converted.has(name));
  if (missing)
    throw resourceFault(`${path}: required key [${missing.replace(/^./, (a) => a.toUpperCase())}] not found`);
  return Object.fromEntries(converted);
}
