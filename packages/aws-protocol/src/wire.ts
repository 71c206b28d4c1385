import { randomUUID } from "node:crypto";
import type { AwsError } from "./errors.ts";
import type { QueryFlavour } from "./model.ts";
import { xmlError } from "./query/write-xml.ts";
import { signingNameOf } from "./scope.ts";

export interface WireRequest {
  method: string;
  /** Path and query, as sent. */
  url: string;
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  body: Buffer;
}

export interface WireResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** Something that answers requests, whether in this process or across the network. */
export type Endpoint = (request: WireRequest) => Promise<WireResponse>;

export const AMZ_JSON = "application/x-amz-json-1.1";

export function pathOf(request: Pick<WireRequest, "url">): string {
  return request.url.split("?", 1)[0] ?? "";
}

/** The host and port that the client called, also behind the gateway. */
export function hostOf({ headers }: Pick<WireRequest, "headers">): string | undefined {
  return headers["x-forwarded-host"] ?? headers.host;
}

export function jsonResponse(
  request: Pick<WireRequest, "headers">,
  status: number,
  body: unknown,
  requestId: string = randomUUID(),
): WireResponse {
  const contentType = request.headers["x-amz-target"] ? AMZ_JSON : "application/json";
  return {
    status,
    headers: { "content-type": contentType, "x-amzn-requestid": requestId },
    body: status === 204 ? "" : JSON.stringify(body),
  };
}

const QUERY_SERVICES = new Map<string | undefined, QueryFlavour>([
  ["cloudformation", "query"],
  ["ec2", "ec2"],
  ["iam", "query"],
  ["sts", "query"],
]);

/** In the format of the service that was called. JSON 1.1 and REST-JSON share one. */
export function errorResponse(
  request: Pick<WireRequest, "headers">,
  error: AwsError,
  requestId: string = randomUUID(),
): WireResponse {
  const flavour = QUERY_SERVICES.get(signingNameOf(request));
  if (flavour) return xmlError(flavour, error, requestId);
  const body = { __type: error.code, message: error.message, ...error.members };
  const response = jsonResponse(request, error.status, body, requestId);
  response.headers["x-amzn-errortype"] = error.code;
  return response;
}
