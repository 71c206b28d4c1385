import { pathOf, type ServiceApi, type ServiceModel, unknownOperation } from "@slipway/aws-protocol";
import { memberOf, parseObject } from "@slipway/aws-protocol/codecs";
import { decode, encode, Token, Type } from "cborg";
import type { FastifyReply } from "fastify";
import { bodyOf } from "../http/create-fastify.ts";
import { headOf } from "../http/streams.ts";
import { isOperation, type ProtocolPlugin, type SendError } from "./protocol.ts";

const HEADERS = { "content-type": "application/cbor", "smithy-protocol": "rpc-v2-cbor" };
const EPOCH_SECONDS_TAG = 1;

/** A number that must be written as a float, or as a time, even if it is whole. */
class Typed {
  readonly tokens: Token[];

  constructor(value: number, isTime: boolean) {
    this.tokens = [...(isTime ? [new Token(Type.tag, EPOCH_SECONDS_TAG)] : []), new Token(Type.float, value)];
  }
}

function withTypes(model: ServiceModel, shapeName: string | undefined, value: unknown): unknown {
  const shape = model.shapes[shapeName ?? ""];
  if (typeof value === "number" && shape && ["double", "float", "timestamp"].includes(shape.type))
    return new Typed(value, shape.type === "timestamp");
  if (shape?.type === "list" && Array.isArray(value)) return value.map((item) => withTypes(model, shape.member, item));
  if (shape?.type !== "structure" && shape?.type !== "map") return value;
  const members = Object.keys(shape.type === "map" ? Object(value) : shape.members).flatMap((name) => {
    const member = memberOf(value, name);
    const target = shape.type === "map" ? shape.value : shape.members[name];
    return member === undefined ? [] : [[name, withTypes(model, target, member)]];
  });
  return Object.fromEntries(members);
}

function sendCbor(reply: FastifyReply, status: number, value: unknown): FastifyReply {
  const typeEncoders = { Object: (object: unknown) => (object instanceof Typed ? object.tokens : null) };
  return reply
    .status(status)
    .headers(HEADERS)
    .send(Buffer.from(encode(value, { float64: true, typeEncoders })));
}

/** By way of JSON, so that an input is held to the same limits in either protocol. */
function readCbor(service: ServiceApi, body: Buffer): object {
  if (body.length === 0) return {};
  let json: string;
  try {
    const tags = { [EPOCH_SECONDS_TAG]: (content: () => unknown) => content() };
    json = JSON.stringify(decode(body, { tags, allowNaN: false, allowInfinity: false }) ?? null);
  } catch {
    throw service.refuse({ kind: "malformed", message: "The request body is not valid CBOR with finite numbers." });
  }
  return parseObject(service, Buffer.from(json));
}

export const sendError: SendError = (reply, { code, message, status, members, headers }) =>
  sendCbor(reply.headers(headers), status, { __type: code, message, ...members });

/** Smithy RPC v2 CBOR: a POST names its operation in the path. */
export const protocol: ProtocolPlugin = (server, { service, handler }, ready) => {
  const { model } = service;
  const prefix = `/service/${model.targetPrefix}/operation/`;

  server.addHook("preValidation", (request, _reply, done) => {
    const path = pathOf(request);
    const name = path.startsWith(prefix) ? path.slice(prefix.length) : "";
    if (!isOperation(service, name)) return done(unknownOperation(headOf(request.raw)));
    request.operation = {
      name,
      readInput: () => readCbor(service, bodyOf(request)),
      send: (reply, output) => sendCbor(reply, 200, withTypes(model, model.operations[name]?.output, output)),
    };
    done();
  });
  server.post("/*", handler);
  ready();
};
