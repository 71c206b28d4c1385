import { callerOf, type Protocol, type ServiceApi } from "@slipway/aws-protocol";
import { checkSize } from "@slipway/aws-protocol/codecs";
import type { FastifyInstance, FastifyPluginAsync, FastifyPluginCallback, FastifyRequest } from "fastify";
import { routesPrefix } from "../admin.ts";
import type { ServiceBackend } from "../app.ts";
import type { ProtocolPlugin, SendError } from "../protocols/protocol.ts";
import { bodyOf, createFastify, describeFailure, type HttpContext, sendError } from "./create-fastify.ts";
import { inNewerProtocol, routeByProtocol } from "./several-protocols.ts";
import { hangUpSignalOf, headOf } from "./streams.ts";

const PROTOCOLS: Record<Protocol, () => Promise<{ protocol: ProtocolPlugin; sendError?: SendError }>> = {
  json: () => import("../protocols/json.ts"),
  "rest-json": () => import("../protocols/rest-json.ts"),
  "rest-xml": () => import("../protocols/rest-xml.ts"),
  query: () => import("../protocols/query.ts"),
  ec2: () => import("../protocols/query.ts"),
  "smithy-rpc-v2-cbor": () => import("../protocols/rpc-v2-cbor.ts"),
};

/** Sees each call before it is carried out, and may give an error to answer with instead. */
export type Interceptor = (request: FastifyRequest, service: ServiceApi) => Error | undefined;

export interface ServiceParts {
  name: string;
  streamedPrefix?: string;
  service: ServiceApi;
  backend: ServiceBackend;
  intercept?: Interceptor;
}

/** These routes read `request.raw` for themselves. */
const unread =
  (routes: FastifyPluginCallback): FastifyPluginCallback =>
  (server, _options, ready) => {
    server.removeAllContentTypeParsers();
    server.addContentTypeParser("*", (_request, _payload, done) => done(null));
    server.register(routes);
    ready();
  };

/** Each service has an instance of its own, since fastify takes no more routes once it serves. */
export async function createServiceServer(context: HttpContext, parts: ServiceParts): Promise<FastifyInstance> {
  const { name, streamedPrefix, service, backend } = parts;
  const { protocol, otherProtocols = [] } = service.model;
  const server = createFastify(context, service.restate).decorateRequest("caller").decorateRequest("operation");
  server.addHook("onRequest", (request, reply, done) => {
    if (service.answerHeaders) reply.headers(service.answerHeaders(request.id));
    request.caller = callerOf(headOf(request.raw));
    request.caller.hangUpSignal = () => hangUpSignalOf(reply.raw);
    done();
  });
  if (backend.routes) server.register(backend.routes, { prefix: routesPrefix(name) });
  if (streamedPrefix && backend.streamedRoutes)
    server.register(unread(backend.streamedRoutes), { prefix: streamedPrefix });

  if (otherProtocols.length > 0) routeByProtocol(server);
  for (const each of [protocol, ...otherProtocols]) server.register(apiIn(each, context, parts));
  await server.ready();
  return server;
}

/** The service's API in one of its protocols. */
function apiIn(
  name: Protocol,
  context: HttpContext,
  { service, backend, intercept }: ServiceParts,
): FastifyPluginAsync {
  return async (api) => {
    const { protocol, sendError: sendOwnError } = await PROTOCOLS[name]();
    if (service.model.otherProtocols) {
      api.addHook("onRoute", (route) => {
        route.constraints = { protocol: name };
      });
    }
    api.setErrorHandler((failure, { id }, reply) => {
      const described = describeFailure(failure, context.log);
      const finished = service.finishError?.(described, id) ?? described;
      const error = name === "query" ? finished : inNewerProtocol(service, finished);
      if (sendOwnError) sendOwnError(reply, error);
      else sendError(reply, name, error);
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
  };
}
