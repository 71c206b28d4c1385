import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, createServer as createTcpServer, isIPv6 } from "node:net";
import type { Duplex } from "node:stream";
import { AwsError, errorResponse, type RequestHead, unknownOperation } from "@slipway/aws-protocol";
import type { Settings } from "@slipway/config";
import { StartupError } from "../startup-error.ts";
import { errorProtocolOf, type HttpContext } from "./create-fastify.ts";
import type { Router } from "./router.ts";
import { headOf, refuseAndClose, UpgradeAwareRequest, writeResponse } from "./streams.ts";
import { toAwsError } from "./to-aws-error.ts";
import { refuseUnreadable } from "./unreadable-request.ts";

const FINISH_REQUESTS_WITHIN_MS = 1_000;
/** A streamed body may take any time. An idle connection is kept longer than clients do, so that they close it. */
export const SERVER_TIMEOUTS = { requestTimeout: 0, headersTimeout: 60_000, keepAliveTimeout: 72_000 };

export interface Listener {
  url: string;
  port: number;
  listensEverywhere: boolean;
  close(): Promise<void>;
}

/** Opens the port, and hands each request to the fastify instance that the router chooses. */
export async function listen(route: Router, { host, port }: Settings, { log, guard }: HttpContext): Promise<Listener> {
  const refusal = (head: RequestHead, error: unknown) => errorResponse(errorProtocolOf(head), toAwsError(error, log));

  async function onRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const head = headOf(request);
    try {
      (await route(head)).server.routing(request, response);
    } catch (error) {
      writeResponse(response, refusal(head, error));
    }
  }

  const upgraded = new Set<Duplex>();
  async function onUpgrade(request: IncomingMessage, socket: Duplex, early: Buffer): Promise<void> {
    const head = headOf(request);
    upgraded.add(socket);
    socket.on("error", () => {}).on("close", () => upgraded.delete(socket));
    if (early.length > 0) socket.unshift(early);
    try {
      // A browser lets any page open a WebSocket to any address, and always names the page's origin.
      if (head.headers.origin !== undefined) {
        throw new AwsError("AccessDeniedException", "No web page may open a session.", { status: 403 });
      }
      await guard(request);
      const { upgrade } = await route(head);
      if (!upgrade) throw unknownOperation(head);
      await upgrade(request, socket);
    } catch (error) {
      refuseAndClose(socket, refusal(head, error));
    }
  }

  const server = createServer({ IncomingMessage: UpgradeAwareRequest, ...SERVER_TIMEOUTS }, onRequest);
  server.on("upgrade", onUpgrade).on("clientError", refuseUnreadable);
  const isLocalhost = host === "localhost";
  await once(server.listen({ host: isLocalhost ? "127.0.0.1" : host, port }), "listening").catch(
    (error: NodeJS.ErrnoException) => {
      throw new StartupError(
        error.code === "EADDRINUSE"
          ? `Port ${port} on ${host} is in use. Stop what is using it, or choose another with --port.`
          : `Cannot listen on ${host}, port ${port}: ${error.message}`,
      );
    },
  );
  const listensEverywhere = ["0.0.0.0", "::"].includes(host);
  const boundPort = (server.address() as AddressInfo).port;
  const servers = isLocalhost ? [server, await extendToIPv6Loopback(server, boundPort)] : [server];
  // Services call each other at this URL, which must not lead to another program that has the port on IPv6.
  const isOursByIPv4 = listensEverywhere || servers.some(({ listening }) => !listening);
  const shownHost = isOursByIPv4 ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host;
  return {
    url: `http://${shownHost}:${boundPort}`,
    port: boundPort,
    listensEverywhere,
    async close() {
      for (const socket of upgraded) socket.destroy();
      const timer = setTimeout(() => server.closeAllConnections(), FINISH_REQUESTS_WITHIN_MS);
      await Promise.all(servers.map((each) => once(each.close(), "close")));
      clearTimeout(timer);
    },
  };
}

/** `localhost` has two addresses, and clients differ in which they try. A machine without IPv6 does with one. */
async function extendToIPv6Loopback(server: Server, port: number) {
  const extension = createTcpServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    server.emit("connection", socket),
  );
  await once(extension.listen({ host: "::1", port }), "listening").catch(() => {});
  return extension;
}
