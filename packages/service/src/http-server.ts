import { type AddressInfo, isIPv6 } from "node:net";
import type { Duplex } from "node:stream";
import { AwsError, type Endpoint, errorResponse, type WireRequest, type WireResponse } from "@slipway/aws-protocol";
import type { Settings } from "@slipway/config";
import Fastify, { type FastifyError, type FastifyReply, type FastifyRequest } from "fastify";
import { toAwsError } from "./app-endpoint.ts";
import type { Log } from "./log.ts";
import type { PeerGuard } from "./peer-guard.ts";
import { foreignRequestReason } from "./request-guard.ts";
import { StartupError } from "./startup-error.ts";
import { type Diversion, headOf, refuseAndClose, type Upgrade, UpgradeAwareRequest } from "./streams.ts";
import { refuseUnreadable } from "./unreadable-request.ts";

/** Above every service's own limit, which the service refuses in its own words. */
const MAX_BODY_BYTES = 8 * 1024 * 1024;
const FINISH_REQUESTS_WITHIN_MS = 1_000;

export interface HttpServer {
  url: string;
  port: number;
  listensEverywhere: boolean;
  close(): Promise<void>;
}

export interface Handlers {
  endpoint: Endpoint;
  divert: Diversion;
  upgrade: Upgrade;
  guard?: PeerGuard;
}

const accessDenied = (reason: string) => new AwsError("AccessDeniedException", reason, { status: 403 });

export async function listen(
  { endpoint, divert, upgrade, guard }: Handlers,
  settings: Settings,
  log: Log,
): Promise<HttpServer> {
  const refuse = (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => {
    // Closing at once would reset the connection of a client that is still sending, and it would not see the answer.
    reply.removeHeader("connection");
    send(reply, errorResponse(toWire(request), describeRefusal(error, log)));
  };
  const noSchemas = () => () => {
    throw new Error("Routes here have no JSON schemas");
  };
  const server = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    // An upload to the upstream may take any time.
    requestTimeout: settings.upstream ? 0 : 60_000,
    http: { IncomingMessage: UpgradeAwareRequest },
    frameworkErrors: refuse,
    clientErrorHandler: refuseUnreadable,
    // The endpoint says so itself, in AWS's format.
    return503OnClosing: false,
    // Spares loading Ajv at start-up.
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
  });
  server.setErrorHandler(refuse);
  if (guard) server.addHook("onRequest", ({ raw }) => guard(raw));
  server.addHook("onRequest", (request, reply, done) => {
    const reason = foreignRequestReason(request.headers, settings.allowHost);
    if (reason) return done(accessDenied(reason));
    if (divert(request.raw, reply.raw)) reply.hijack();
    done();
  });
  const upgraded = new Set<Duplex>();
  server.server.on("upgrade", async (request, socket, early) => {
    upgraded.add(socket);
    socket.on("error", () => {}).on("close", () => upgraded.delete(socket));
    if (early.length > 0) socket.unshift(early);
    try {
      // A browser lets any page open a WebSocket to any address, and always names the page's origin.
      if (request.headers.origin !== undefined) throw accessDenied("No web page may open a session.");
      const reason = foreignRequestReason(request.headers, settings.allowHost);
      if (reason) throw accessDenied(reason);
      await guard?.(request);
      await upgrade(request, socket);
    } catch (error) {
      refuseAndClose(socket, errorResponse(headOf(request), toAwsError(error, log)));
    }
  });
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  const answer = async (request: FastifyRequest, reply: FastifyReply) => send(reply, await endpoint(toWire(request)));
  // The route misses only the methods that fastify does not know.
  server.all("/*", answer).setNotFoundHandler(answer);

  const { host, port } = settings;
  await server.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
    throw new StartupError(
      error.code === "EADDRINUSE"
        ? `Port ${port} on ${host} is in use. Stop what is using it, or choose another with --port.`
        : `Cannot listen on ${host}, port ${port}: ${error.message}`,
    );
  });
  const listensEverywhere = ["0.0.0.0", "::"].includes(host);
  const boundPort = (server.server.address() as AddressInfo).port;
  const shownHost = listensEverywhere ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host;
  return {
    url: `http://${shownHost}:${boundPort}`,
    port: boundPort,
    listensEverywhere,
    async close() {
      for (const socket of upgraded) socket.destroy();
      const timer = setTimeout(() => server.server.closeAllConnections(), FINISH_REQUESTS_WITHIN_MS);
      await server.close();
      clearTimeout(timer);
    },
  };
}

function toWire({ raw, body }: FastifyRequest): WireRequest {
  return { body: Buffer.isBuffer(body) ? body : Buffer.alloc(0), ...headOf(raw) };
}

function send(reply: FastifyReply, { status, headers, body }: WireResponse): FastifyReply {
  // A buffer, since fastify would add a charset to the content type of a string.
  return reply.status(status).headers(headers).send(Buffer.from(body));
}

function describeRefusal(error: FastifyError, log: Log): AwsError {
  if (error.statusCode === 413) {
    const message = `The request is over the limit of ${MAX_BODY_BYTES} bytes.`;
    return new AwsError("RequestEntityTooLargeException", message, { status: 413 });
  }
  const isClients = error.statusCode !== undefined && error.statusCode < 500;
  return isClients ? new AwsError("SerializationException", error.message) : toAwsError(error, log);
}
