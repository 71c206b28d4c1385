import { callerOf, type Protocol, type ServiceApi } from "@slipway/aws-protocol";
import { checkSize } from "@slipway/aws-protocol/codecs";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { routesPrefix } from "../admin.ts";
import type { ServiceBackend } from "../app.ts";
import type { ProtocolPlugin } from "../protocols/protocol.ts";
import { bodyOf, createFastify, describeFailure, type HttpContext, sendError } from "./create-fastify.ts";
import { hangUpSignalOf, headOf } from "./streams.ts";

const PROTOCOLS: Record<Protocol, () => Promise<{ protocol: ProtocolPlugin }>> = {
  json: () => import("../protocols/json.ts"),
  "rest-json": () => import("../protocols/rest-json.ts"),
  "rest-xml": () => import("../protocols/rest-xml.ts"),
  query: () => import("../protocols/query.ts"),
  ec2: () => import("../protocols/query.ts"),
};

/** Sees each call before it is carried out, and may give an error to answer with instead. */
export type Interceptor = (request: FastifyRequest, service: ServiceApi) => Error | undefined;

export interface ServiceParts {
  name: string;
  service: ServiceApi;
  backend: ServiceBackend;
  intercept?: Interceptor;
}

/** Each service has an instance of its own, since fastify takes no more routes once it serves. */
export async function createServiceServer(context: HttpContext, parts: ServiceParts): Promise<FastifyInstance> {
  const { name, service, backend, intercept } = parts;
  const { protocol } = await PROTOCOLS[service.model.protocol]();
  const server = createFastify(context).decorateRequest("caller").decorateRequest("operation");
  server.addHook("onRequest", (request, reply, done) => {
    request.caller = callerOf(headOf(request.raw));
    request.caller.hangUpSignal = () => hangUpSignalOf(reply.raw);
    done();
  });
  if (backend.routes) server.register(backend.routes, { prefix: routesPrefix(name) });

  server.register((api, _options, ready) => {
    api.setErrorHandler((failure, { id }, reply) => {
      const error = describeFailure(failure, context.log);
      sendError(reply, service.model.protocol, service.finishError?.(error, id) ?? error);
    });
    api.addHook("preValidation", (request, reply, done) => {
      reply.header("x-amzn-requestid", request.id);
      checkSize(service, bodyOf(request));
      done();
    });
    if (intercept) api.addHook("preHandler", (request, _reply, done) => done(intercept(request, service)));
    api.addHook("onResponse", (_request, reply, done) => {
      backend.onAnswered?.(reply.statusCode, reply.elapsedTime);
      done();
    });
    api.register(protocol, { service, handler: backend.answer });
    ready();
  });
  await server.ready();
  return server;
}
