import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import {
  AwsError,
  type Dialect,
  errorResponse,
  guessProtocol,
  type Protocol,
  pathOf,
  type RequestHead,
  unknownOperation,
  type WireResponse,
} from "@slipway/aws-protocol";
import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { ADMIN_PREFIX } from "../admin.ts";
import type { Log } from "../log.ts";
import type { RequestGuard } from "./request-guard.ts";
import { headOf } from "./streams.ts";
import { toAwsError } from "./to-aws-error.ts";

/** Above every service's own limit, which the service refuses in its own words. */
const MAX_BODY_BYTES = 8 * 1024 * 1024;
/** Node's limit on a request's head is the one that counts. */
const MAX_LABEL_LENGTH = 16 * 1024;

export interface HttpContext {
  log: Log;
  guard: RequestGuard;
}

/** The start of every fastify instance here: it is guarded and logged, and fails in AWS's format. */
export function createFastify({ log, guard }: HttpContext, restate?: Dialect["restate"]): FastifyInstance {
  const refuse = (error: unknown, request: FastifyRequest, reply: FastifyReply) =>
    sendError(reply, errorProtocolOf(headOf(request.raw)), describeFailure(error, log));
  const noSchemas = () => () => {
    throw new Error("Routes here have no JSON schemas");
  };
  const server = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    routerOptions: { maxParamLength: MAX_LABEL_LENGTH },
    exposeHeadRoutes: false,
    genReqId: () => randomUUID(),
    frameworkErrors: refuse,
    rewriteUrl:
      restate &&
      ((raw: IncomingMessage) => {
        const { url, headers } = restate(headOf(raw));
        raw.headers = headers;
        return url;
      }),
    // Spares loading Ajv at start-up.
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
  });
  server.setErrorHandler(refuse);
  server.setNotFoundHandler(({ raw }) => {
    throw unknownOperation(headOf(raw));
  });
  server.addHook("onRequest", ({ raw }) => guard(raw));
  if (log.isDebug) server.addHook("onResponse", async (request, reply) => logRequest(log, request, reply));
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  return server;
}

/** The query is left out, since it may hold a secret's value. */
function logRequest(log: Log, { id, method, url, operation, caller }: FastifyRequest, reply: FastifyReply): void {
  log.debug(`${method} ${pathOf({ url })} ${reply.statusCode}`, {
    operation: operation?.name,
    ...caller?.scope,
    caller: caller?.principal.kind === "slipway" ? caller.principal.name : undefined,
    ms: Number(reply.elapsedTime.toFixed(1)),
    requestId: id,
  });
}

export const errorProtocolOf = (request: RequestHead): Protocol =>
  request.url.startsWith(ADMIN_PREFIX) ? "rest-json" : guessProtocol(request);

/** The whole of a body that is not streamed. */
export const bodyOf = ({ body }: FastifyRequest): Buffer => (Buffer.isBuffer(body) ? body : Buffer.alloc(0));

export function send(reply: FastifyReply, { status, headers, body }: WireResponse): FastifyReply {
  // A buffer, since fastify would add a charset to the content type of a string.
  return reply.status(status).headers(headers).send(Buffer.from(body));
}

export function sendError(reply: FastifyReply, protocol: Protocol, error: AwsError): void {
  // Closing at once would reset the connection of a client that is still sending, and it would not see the answer.
  reply.removeHeader("connection");
  send(reply, errorResponse(protocol, error, reply.request.id));
}

/** As `toAwsError`, but it also knows what fastify refuses by itself. */
export function describeFailure(error: unknown, log: Log): AwsError {
  if (!isFastifyRefusal(error)) return toAwsError(error, log);
  if (error.statusCode !== 413) return new AwsError("SerializationException", error.message);
  const message = `The request is over the limit of ${MAX_BODY_BYTES} bytes.`;
  return new AwsError("RequestEntityTooLargeException", message, { status: 413 });
}

/** A body that was cut short has Node's code. Other errors, such as the engine's, may have a status too. */
function isFastifyRefusal(error: unknown): error is FastifyError {
  if (!(error instanceof Error && "code" in error && "statusCode" in error)) return false;
  return /^(FST_|ECONNRESET)/.test(String(error.code)) && Number(error.statusCode) < 500;
}
