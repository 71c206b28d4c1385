import { Readable } from "node:stream";
import { queryOf, type ServiceApi, type ServiceModel, unknownOperation } from "@slipway/aws-protocol";
import {
  type BoundParts,
  fillLabels,
  memberOf,
  type RestRoute,
  readBindings,
  restRoutesOf,
  type Structure,
  structureOf,
  writeBindings,
} from "@slipway/aws-protocol/codecs";
import type { FastifyReply, FastifyRequest, onRequestHookHandler } from "fastify";
import { bodyOf } from "../http/create-fastify.ts";
import { headOf } from "../http/streams.ts";
import type { ProtocolPlugin } from "./protocol.ts";

/** How a structure is written as a body, which is all that sets REST JSON and REST XML apart. */
export interface BodyFormat {
  contentType: string;
  read(service: ServiceApi, shapeName: string, body: Buffer): unknown;
  /** `rootName` is the member's own name for a payload, if it has one. */
  write(model: ServiceModel, shapeName: string, value: unknown, rootName?: string): string;
}

/** Stands in for the content type of a streamed payload, which is the user's and may be any text. */
const STREAMED = "application/x-slipway-stream";

/** REST: the method, the path and the fixed query name the operation, and members travel wherever the model says. */
export function restProtocol(format: BodyFormat): ProtocolPlugin {
  return (server, { service, handler }, ready) => {
    server.addContentTypeParser(STREAMED, (_request, payload, done) => done(null, payload));
    for (const route of restRoutesOf(service.model)) {
      const url = fillLabels(route.path, (label, isGreedy) => (isGreedy ? "*" : `:${label}`));
      // `/bucket/` names the bucket, and not a key of no length in it.
      for (const each of /:\w+$/.test(url) ? [url, `${url}/`] : [url]) {
        server.route({ method: route.method, url: each, onRequest: chooseOperation(service, format, route), handler });
      }
    }
    ready();
  };
}

/** It comes before the body, since the operation decides whether that is read or streamed. */
function chooseOperation(service: ServiceApi, format: BodyFormat, route: RestRoute): onRequestHookHandler {
  const { model } = service;
  const [, greedyLabel = "*"] = /\{(\w+)\+\}/.exec(route.path) ?? [];
  return (request, _reply, done) => {
    const head = headOf(request.raw);
    const labels: BoundParts["labels"] = Object.assign({}, request.params);
    labels[greedyLabel] = labels["*"];
    const parts = { labels, query: queryOf(head), headers: head.headers };
    const name = route.choose(parts);
    const operation = name && model.operations[name];
    if (!operation) return done(unknownOperation(head));
    const input = structureOf(model, operation.input);
    if (isStreamed(model, input)) request.headers = { "content-type": STREAMED };
    else if (input.bindings?.ContentType) request.headers = { "content-type": format.contentType };
    request.operation = {
      name,
      readInput: () =>
        Object.assign(readBody(service, format, operation.input ?? "", request), readBindings(model, input, parts)),
      send: (reply, output) => sendOutput(model, format, name, reply, output),
    };
    done();
  };
}

function payloadOf(model: ServiceModel, { payload, members }: Structure) {
  const shapeName = members[payload ?? ""];
  return payload && shapeName ? { member: payload, shapeName, shape: model.shapes[shapeName] } : undefined;
}

function isStreamed(model: ServiceModel, structure: Structure): boolean {
  const shape = payloadOf(model, structure)?.shape;
  return shape?.type === "blob" && shape.isStreamed === true;
}

function readBody(service: ServiceApi, format: BodyFormat, shapeName: string, request: FastifyRequest): object {
  const input = structureOf(service.model, shapeName);
  const payload = payloadOf(service.model, input);
  if (payload && isStreamed(service.model, input)) return { [payload.member]: request.raw };
  const body = bodyOf(request);
  if (body.length === 0) return {};
  if (!payload) return Object(format.read(service, shapeName, body));
  if (payload.shape?.type === "structure") return { [payload.member]: format.read(service, payload.shapeName, body) };
  return { [payload.member]: body.toString(payload.shape?.type === "blob" ? "base64" : "utf8") };
}

function sendOutput(model: ServiceModel, format: BodyFormat, name: string, reply: FastifyReply, output: unknown) {
  const { output: shapeName = "", status: usualStatus = 200 } = model.operations[name] ?? {};
  const structure = structureOf(model, shapeName);
  const { headers, status = usualStatus } = writeBindings(model, structure, output);
  reply.status(status).headers(headers);
  const sendDocument = (text: string) =>
    text && status !== 204 ? reply.type(format.contentType).send(Buffer.from(text)) : reply.send();

  const payload = payloadOf(model, structure);
  if (!payload) return sendDocument(format.write(model, shapeName, output));
  const value = memberOf(output, payload.member);
  if (value === undefined || value instanceof Readable) return reply.send(value);
  if (typeof value === "string")
    return reply.send(Buffer.from(value, payload.shape?.type === "blob" ? "base64" : "utf8"));
  return sendDocument(
    format.write(model, payload.shapeName, value, structure.xmlNames?.[payload.member] ?? payload.member),
  );
}
