// The client's side of REST XML, for documents. It streams no payload.
import { STATUS_CODES } from "node:http";
import { AwsError } from "../errors.ts";
import { type ServiceModel, structureOf } from "../model.ts";
import { asHeaderText } from "../s3-addressing.ts";
import { memberOf } from "../text-values.ts";
import type { WireRequest, WireResponse } from "../wire.ts";
import { readXmlDocument, readXmlError } from "../xml/read.ts";
import { writeXmlDocument } from "../xml/write.ts";
import { readBindings, writeBindings } from "./bindings.ts";
import { fillLabels } from "./routes.ts";

export function writeRestXmlCall(model: ServiceModel, name: string, input: unknown): WireRequest {
  const { method = "POST", path = "/", input: shapeName } = model.operations[name] ?? {};
  const structure = structureOf(model, shapeName);
  const { labels, query, headers } = writeBindings(model, structure, input);
  const url = fillLabels(path, (label) => encodeURIComponent(Buffer.from(labels[label] ?? "").toString()));
  const { payload = "", members, xmlNames } = structure;
  const value = memberOf(input, payload) ?? "";
  const body =
    typeof value === "string"
      ? value
      : writeXmlDocument(model, members[payload] ?? "", value, xmlNames?.[payload] ?? payload);
  return {
    method,
    url: query.size > 0 ? `${url}${url.includes("?") ? "&" : "?"}${query}` : url,
    headers: Object.fromEntries(
      Object.entries(headers).map(([header, text = ""]) => [header.replace(/[^\w.-]/g, "-"), asHeaderText(text)]),
    ),
    body: Buffer.from(body),
  };
}

/** The output, or the error that the response holds. Gives nothing for a body that is neither. */
export function readRestXmlAnswer(model: ServiceModel, name: string, response: WireResponse): unknown {
  const { status, headers, body } = response;
  if (status >= 300) {
    // The answer to a HEAD has only its status to tell of an error.
    const words = STATUS_CODES[status] ?? "";
    return body ? readXmlError(response) : new AwsError(words.replaceAll(" ", ""), words, { status });
  }
  const shapeName = model.operations[name]?.output ?? "";
  const structure = structureOf(model, shapeName);
  const bound = readBindings(model, structure, { labels: {}, query: new URLSearchParams(), headers, status });
  if (!body) return bound;
  if (!structure.payload) {
    const members = readXmlDocument(model, shapeName, body);
    return members && Object.assign(bound, members);
  }
  const payloadShape = structure.members[structure.payload] ?? "";
  const isDocument = model.shapes[payloadShape]?.type === "structure";
  return { ...bound, [structure.payload]: isDocument ? readXmlDocument(model, payloadShape, body) : body };
}
