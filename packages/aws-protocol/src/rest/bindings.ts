// The members of a REST message that travel outside its body: in the path, the query, the headers or the status.
import type { Binding, ServiceModel, Shape, Structure } from "../model.ts";
import { entriesOf, memberOf, scalarFromText, scalarToText } from "../text-values.ts";
import type { RequestHead } from "../wire.ts";

export interface BoundParts {
  /** Decoded, by the label's name. */
  labels: Record<string, string | undefined>;
  query: URLSearchParams;
  headers: RequestHead["headers"];
  status?: number;
}

const TEXT: Shape = { type: "string" };

/** A value of the wrong type is kept as text, for the schema to refuse. */
export function readBindings(model: ServiceModel, structure: Structure, parts: BoundParts): Record<string, unknown> {
  const members: Record<string, unknown> = {};
  for (const [member, binding] of Object.entries(structure.bindings ?? {})) {
    const value = readBinding(model, model.shapes[structure.members[member] ?? ""] ?? TEXT, binding, parts);
    if (value !== undefined) members[member] = value;
  }
  return members;
}

function readBinding(model: ServiceModel, shape: Shape, { location, name }: Binding, parts: BoundParts): unknown {
  if (location === "statusCode") return parts.status;
  if (location === "headers") {
    const prefixed = Object.entries(parts.headers).filter(([header]) => header.startsWith(name));
    const entries = prefixed.map(([header, value]) => [header.slice(name.length), value]);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
  const text = { uri: parts.labels[name], querystring: parts.query.get(name), header: parts.headers[name] }[location];
  if (text === undefined || text === null) return undefined;
  if (shape.type !== "list") return scalarFromText(shape, text);
  const items = location === "querystring" ? parts.query.getAll(name) : text.split(",").map((item) => item.trim());
  return items.map((item) => scalarFromText(model.shapes[shape.member] ?? TEXT, item));
}

export function writeBindings(model: ServiceModel, structure: Structure, message: unknown): BoundParts {
  const parts: BoundParts = { labels: {}, query: new URLSearchParams(), headers: {} };
  for (const [member, { location, name }] of Object.entries(structure.bindings ?? {})) {
    const value = memberOf(message, member);
    if (value === undefined) continue;
    const shape = model.shapes[structure.members[member] ?? ""] ?? TEXT;
    const itemShape = shape.type === "list" ? (model.shapes[shape.member] ?? TEXT) : shape;
    const texts = () => [value].flat().map((item) => textOf(itemShape, item, location));
    if (location === "statusCode") parts.status = Number(value);
    else if (location === "uri") parts.labels[name] = texts().join();
    else if (location === "header") parts.headers[name] = texts().join(", ");
    else if (location === "querystring") for (const text of texts()) parts.query.append(name, text);
    else for (const [key, entry] of entriesOf(value)) parts.headers[name + key] = String(entry);
  }
  return parts;
}

function textOf(shape: Shape, value: unknown, location: Binding["location"]): string {
  const isHttpDate = location === "header" && shape.type === "timestamp" && shape.format !== "iso8601";
  return isHttpDate ? new Date(Number(value) * 1000).toUTCString() : scalarToText(shape, value);
}

/** The members that are left for the body. */
export function unboundMembers({ bindings }: Structure, message: unknown): unknown {
  return bindings ? Object.fromEntries(entriesOf(message).filter(([member]) => !bindings[member])) : message;
}
