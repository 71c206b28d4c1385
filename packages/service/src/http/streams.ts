import { IncomingMessage, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { RequestHead, WireResponse } from "@slipway/aws-protocol";
import { ADMIN_PREFIX } from "../admin.ts";

/** Takes over the connection of a WebSocket handshake. What it throws is sent as the answer. */
export type Upgrade = (request: IncomingMessage, socket: Duplex) => Promise<void>;

export function headOf({ method = "GET", url = "/", headers }: IncomingMessage): RequestHead {
  // Node gives a list for this header alone, which has no meaning in a request.
  if (headers["set-cookie"]) delete headers["set-cookie"];
  return { method, url, headers: headers as RequestHead["headers"] };
}

/**
 * Once a server takes upgrades, Node treats every request that offers one as such. Java's client and curl offer
 * HTTP/2 on ordinary calls, and those must be answered as usual.
 */
export class UpgradeAwareRequest extends IncomingMessage {
  get upgrade(): boolean {
    return this.url?.startsWith(ADMIN_PREFIX) === true && this.headers.upgrade?.toLowerCase() === "websocket";
  }

  set upgrade(_offered: boolean) {}
}

export function hangUpSignalOf(response: ServerResponse): AbortSignal {
  if (response.destroyed) return AbortSignal.abort();
  const controller = new AbortController();
  response.once("close", () => response.writableEnded || controller.abort());
  return controller.signal;
}

export function writeResponse(response: ServerResponse, { status, headers, body }: WireResponse): void {
  response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
}

export function refuseAndClose(socket: Duplex, { status, headers, body }: WireResponse): void {
  const all = { ...headers, connection: "close", "content-length": Buffer.byteLength(body) };
  socket.resume().end(`HTTP/1.1 ${status} Refused\r\n${headerLines(all)}${body}`);
}

function headerLines(headers: Record<string, unknown>): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return `${lines.join("")}\r\n`;
}
