// What a balancer answers by itself, with no target.
import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Elb } from "@slipway/aws-protocol";
import { attributeOf } from "../requests/attributes.ts";
import type { RequestParts } from "./conditions.ts";
import { headersForClient, type RawHeaders } from "./headers.ts";
import type { Router } from "./routing.ts";

export interface Answer {
  status: number;
  headers: RawHeaders;
  body: string;
}

export function statusPage(status: number, headers: RawHeaders = []): Answer {
  const title = `${status} ${STATUS_CODES[status]}`;
  const body = `<html>\n<head><title>${title}</title></head>\n<body>\n<center><h1>${title}</h1></center>\n</body>\n</html>\n`;
  return { status, headers: ["Content-Type", "text/html", ...headers], body };
}

export function fixedResponse({ StatusCode, ContentType, MessageBody = "" }: Elb.FixedResponseActionConfig): Answer {
  const type = ContentType ? `${ContentType}; charset=utf-8` : "application/octet-stream";
  return { status: Number(StatusCode), headers: ["Content-Type", type], body: MessageBody };
}

export function redirect(config: Elb.RedirectActionConfig, request: RequestParts, { balancer, listener }: Router) {
  const values: Record<string, string> = {
    protocol: listener.protocol.toLowerCase(),
    port: String(listener.port),
    host: request.host,
    path: request.path.slice(1),
    query: request.query,
  };
  const fill = (text = "") => text.replace(/#\{(protocol|port|host|path|query)\}/g, (_, name) => values[name] ?? "");
  const [host, port, query] = [config.Host, config.Port, config.Query].map(fill);
  // One that stays on this balancer must name the port that its listener has here.
  const own = host === request.host ? balancer.listeners.find((each) => String(each.port) === port) : undefined;
  const origin = `${fill(config.Protocol).toLowerCase()}://${host}:${own?.localPort ?? port}`;
  const location = origin + fill(config.Path) + (query ? `?${query}` : "");
  return statusPage(config.StatusCode === "HTTP_301" ? 301 : 302, ["Location", location]);
}

export function sendAnswer(response: ServerResponse, { status, headers, body }: Answer, router: Router): void {
  const isNamed = attributeOf(router.listener, "routing.http.response.server.enabled") === "true";
  const all = [...(isNamed ? ["Server", "awselb/2.0"] : []), ...headers];
  if (status !== 204) all.push("Content-Length", String(Buffer.byteLength(body)));
  response.writeHead(status, headersForClient(all, router)).end(body);
}
