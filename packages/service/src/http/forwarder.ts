import { Agent, type IncomingMessage, type ServerResponse } from "node:http";
import { Socket } from "node:net";
import { type Duplex, Readable } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { type AwsError, errorResponse, type WireResponse } from "@slipway/aws-protocol";
import { createProxyServer } from "httpxy";
import { errorProtocolOf } from "./create-fastify.ts";
import { headOf, refuseAndClose, writeResponse } from "./streams.ts";

/** Below any server's own limit, since a call on a connection that has just been closed is not sent again. */
const KEEP_IDLE_MS = 1_000;
const CONNECTION_HEADERS = ["connection", "keep-alive", "upgrade", "http2-settings", "te", "proxy-connection"];

export interface ForwarderOptions {
  url: string;
  notAnswering(cause: unknown): AwsError;
  /** Gives up on a server that says nothing for this long. */
  silenceLimitMs?: number;
  /** Added to each answer. */
  answerHeaders?: Record<string, string>;
}

/**
 * Streams requests to another server and its answers back. It is httpxy and not @fastify/reply-from, which refuses
 * or rewrites paths with `..`, `//` or a backslash: S3's keys may hold those, and signatures cover them.
 */
export class Forwarder {
  readonly #options: ForwarderOptions;
  readonly #proxy;

  constructor(options: ForwarderOptions) {
    this.#options = options;
    const url = new URL(options.url);
    this.#proxy = createProxyServer({
      // Given a URL, httpxy would look an IPv6 address up as a name, with its brackets.
      target: { protocol: url.protocol, hostname: urlToHttpOptions(url).hostname ?? undefined, port: url.port },
      agent: new Agent({ keepAlive: true, timeout: KEEP_IDLE_MS }),
      preserveHeaderKeyCase: true,
    });
    this.#proxy.on("proxyRes", ({ headers }) => {
      for (const name of CONNECTION_HEADERS) delete headers[name];
      for (const [name, value] of Object.entries(options.answerHeaders ?? {})) {
        headers[name] = [headers[name] ?? [], value].flat();
      }
    });
    this.#proxy.on("proxyReqWs", (call, request, socket) => {
      // It must come before httpxy's own listener, which hangs up.
      call.once("error", (cause) => refuseAndClose(socket, this.#refusal(request, cause)));
      socket.once("close", () => call.destroy());
      call.once("upgrade", (_answer, remote) => socket.once("close", () => remote.end().resume()));
    });
  }

  /** `body` is for a request that has been read already. */
  async forward(
    request: IncomingMessage,
    response: ServerResponse,
    headers: Record<string, string>,
    body?: unknown,
  ): Promise<void> {
    // Without `upgrade`, no request can turn its connection into one that the guards do not see.
    for (const name of CONNECTION_HEADERS) delete request.headers[name];
    const buffer = Buffer.isBuffer(body) ? Readable.from([body]) : undefined;
    try {
      await this.#proxy.web(request, response, { headers, buffer, proxyTimeout: this.#options.silenceLimitMs });
    } catch (cause) {
      // A client may not read an early answer until it has sent everything.
      request.unpipe().resume();
      if (response.headersSent) response.destroy();
      else writeResponse(response, this.#refusal(request, cause));
    }
  }

  async forwardUpgrade(request: IncomingMessage, socket: Duplex, headers: Record<string, string>): Promise<void> {
    if (!(socket instanceof Socket)) throw new TypeError("A WebSocket needs a TCP connection");
    // By the time that it fails, the client has been refused or has left.
    if (!socket.destroyed) await this.#proxy.ws(request, socket, { headers }).catch(() => {});
  }

  #refusal(request: IncomingMessage, cause: unknown): WireResponse {
    return errorResponse(errorProtocolOf(headOf(request)), this.#options.notAnswering(cause));
  }
}
