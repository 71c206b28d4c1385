import type { AwsError } from "../errors.ts";
import type { QueryFlavour, ServiceModel } from "../model.ts";
import type { WireResponse } from "../wire.ts";
import { entriesOf, memberOf, scalarToText } from "./values.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: XML 1.0 has no way to write these
const UNWRITABLE = /[\u0000-\u0008\u000b\u000c\u000e-\u001f\ufffe\uffff]/g;
/** A parser would turn the last three into line feeds. */
const ESCAPES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "\r": "&#xD;",
  "\u0085": "&#x85;",
  "\u2028": "&#x2028;",
};

const escapeText = (text: string) =>
  text.replace(UNWRITABLE, "\ufffd").replace(/[&<>\r\u0085\u2028]/g, (character) => ESCAPES[character] ?? character);
const element = (name: string, content: string) => `<${name}>${content}</${name}>`;

function contentOf(model: ServiceModel, shapeName: string, value: unknown): string {
  const shape = model.shapes[shapeName];
  if (!shape) return "";
  const child = (name: string, target: string, member: unknown) =>
    member === undefined || member === null ? "" : element(name, contentOf(model, target, member));
  switch (shape.type) {
    case "structure":
      return Object.entries(shape.members)
        .map(([member, target]) => child(shape.xmlNames?.[member] ?? member, target, memberOf(value, member)))
        .join("");
    case "list":
      return entriesOf(value)
        .map(([, item]) => child(shape.xmlName ?? "member", shape.member, item))
        .join("");
    case "map":
      return entriesOf(value)
        .map(([key, entry]) => element("entry", child("key", shape.key, key) + child("value", shape.value, entry)))
        .join("");
    default:
      return escapeText(scalarToText(shape, value));
  }
}

function xmlResponse(status: number, body: string, requestId: string): WireResponse {
  return { status, headers: { "content-type": "text/xml;charset=UTF-8", "x-amzn-requestid": requestId }, body };
}

export function xmlOutput(model: ServiceModel, action: string, output: unknown, requestId: string): WireResponse {
  const shapeName = model.operations[action]?.output;
  const members = shapeName && contentOf(model, shapeName, output);
  const content =
    model.query?.flavour === "ec2"
      ? element("requestId", requestId) + (members ?? element("return", "true"))
      : (members === undefined ? "" : element(`${action}Result`, members)) +
        element("ResponseMetadata", element("RequestId", requestId));
  const root = `${action}Response`;
  return xmlResponse(200, `<${root} xmlns="${model.query?.namespace}">${content}</${root}>`, requestId);
}

export function xmlError(flavour: QueryFlavour, { code, message, status }: AwsError, requestId: string): WireResponse {
  const fault = element("Code", escapeText(code)) + element("Message", escapeText(message));
  const blame = element("Type", status < 500 ? "Sender" : "Receiver");
  const body =
    flavour === "ec2"
      ? element("Response", element("Errors", element("Error", fault)) + element("RequestID", requestId))
      : element("ErrorResponse", element("Error", blame + fault) + element("RequestId", requestId));
  return xmlResponse(status, body, requestId);
}
