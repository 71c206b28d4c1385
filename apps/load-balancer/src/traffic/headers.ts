import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { attributeOf } from "../requests/attributes.ts";
import { clientAddressOf } from "./conditions.ts";
import type { Router } from "./routing.ts";

/** Names and values in turn, as Node has them in `rawHeaders`, so that case, order and repeats are kept. */
export type RawHeaders = string[];

const OF_ONE_CONNECTION = ["connection", "keep-alive", "proxy-connection", "te", "upgrade", "http2-settings"];
const SET_BY_BALANCER = ["x-forwarded-for", "x-forwarded-proto", "x-forwarded-port", "x-amzn-trace-id"];
const NOT_FOR_TARGET = new Set([...OF_ONE_CONNECTION, ...SET_BY_BALANCER, "expect"]);
const NOT_FOR_CLIENT = new Set([...OF_ONE_CONNECTION, "transfer-encoding"]);
const METHODS_WITH_BODY = new Set(["POST", "PUT", "PATCH"]);

function without(headers: RawHeaders, isDropped: (name: string) => boolean): RawHeaders {
  const kept: RawHeaders = [];
  for (let i = 0; i < headers.length; i += 2) {
    const name = headers[i] ?? "";
    if (!isDropped(name.toLowerCase())) kept.push(name, headers[i + 1] ?? "");
  }
  return kept;
}

export const hasBody = ({ headers }: IncomingMessage) =>
  headers["transfer-encoding"] !== undefined || (headers["content-length"] ?? "0") !== "0";

function forwardedFor({ headers, socket }: IncomingMessage, { balancer }: Router): string | undefined {
  const sent = headers["x-forwarded-for"]?.toString();
  const mode = attributeOf(balancer, "routing.http.xff_header_processing.mode");
  if (mode !== "append") return mode === "preserve" ? sent : undefined;
  const hasPort = attributeOf(balancer, "routing.http.xff_client_port.enabled") === "true";
  const client = clientAddressOf(socket) + (hasPort ? `:${socket.remotePort}` : "");
  return sent ? `${sent}, ${client}` : client;
}

function traceId(sent: string | undefined): string {
  const id = `1-${Math.floor(Date.now() / 1000).toString(16)}-${randomUUID().replaceAll("-", "").slice(8)}`;
  return sent?.includes("Root=") ? `Self=${id};${sent.replace(/Self=[^;]*;?/, "")}` : `Root=${id}`;
}

export function headersForTarget(request: IncomingMessage, router: Router, isWebSocket: boolean): RawHeaders {
  const { headers: sent, method = "" } = request;
  const { listener, balancer } = router;
  const headers = without(request.rawHeaders, (name) => NOT_FOR_TARGET.has(name));
  const client = forwardedFor(request, router);
  if (client) headers.push("X-Forwarded-For", client);
  headers.push("X-Forwarded-Proto", listener.protocol.toLowerCase(), "X-Forwarded-Port", String(listener.port));
  headers.push("X-Amzn-Trace-Id", traceId(sent["x-amzn-trace-id"]?.toString()));
  if (sent.host === undefined) headers.push("Host", balancer.hostName);
  if (isWebSocket) headers.push("Connection", "Upgrade", "Upgrade", "websocket");
  // Node would otherwise send an empty body in chunks, which some servers cannot read.
  const hasNoLength = sent["content-length"] === undefined && !hasBody(request);
  if (hasNoLength && METHODS_WITH_BODY.has(method)) headers.push("Content-Length", "0");
  return headers;
}

export function headersForClient(given: RawHeaders, { responseHeaders }: Router, cookies: string[] = []): RawHeaders {
  const headers = without(given, (name) => NOT_FOR_CLIENT.has(name) || responseHeaders.has(name));
  for (const [name, value] of responseHeaders) headers.push(name, value);
  for (const cookie of cookies) headers.push("Set-Cookie", cookie);
  return headers;
}
