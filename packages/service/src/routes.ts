import {
  AwsError,
  type Endpoint,
  jsonResponse,
  pathOf,
  type Scope,
  scopeOf,
  type WireRequest,
} from "@slipway/aws-protocol";
import type { z } from "zod";

export interface RouteCall {
  request: WireRequest;
  /** From the `Authorization` header, as in the AWS APIs. */
  scope: Scope;
  /** The decoded path segment that `:name` matched. */
  param(name: string): string;
  /** The query's values, which are all strings. What the schema refuses is answered with a 400. */
  query<T>(schema: z.ZodType<T>): T;
  /** The JSON body, checked likewise. */
  body<T>(schema: z.ZodType<T>): T;
}

/** Gives the answer's JSON, or throws an `AwsError`. */
export type Route<Context> = (call: RouteCall, context: Context) => Promise<object>;

/** By "METHOD /path/:param". The first that matches is taken. */
export type RouteTable<Context> = Record<string, Route<Context>>;

/** Makes an app's `routes`. */
export function createRoutes<Context>(table: RouteTable<Context>, context: Context): Endpoint {
  const routes = Object.entries(table).map(([key, handle]) => ({ pattern: key.split("/"), handle }));
  return async (request) => {
    const path = pathOf(request);
    const segments = `${request.method} ${path}`.split("/");
    const route = routes.find(({ pattern }) => matches(pattern, segments));
    if (!route) throw notFound(`There is no route for ${request.method} ${path}.`);
    const call: RouteCall = {
      request,
      scope: scopeOf(request),
      param: (name) => decode("path", () => decodeURIComponent(segments[route.pattern.indexOf(`:${name}`)] ?? "")),
      query: (schema) => check(schema, Object.fromEntries(new URLSearchParams(request.url.slice(path.length)))),
      body: (schema) =>
        check(
          schema,
          decode("body", () => JSON.parse(new TextDecoder().decode(request.body) || "{}")),
        ),
    };
    return jsonResponse(request, 200, await route.handle(call, context));
  };
}

export function notFound(message: string): AwsError {
  return new AwsError("NotFoundException", message, { status: 404 });
}

function matches(pattern: string[], segments: string[]): boolean {
  return (
    pattern.length === segments.length &&
    pattern.every((part, index) => (part.startsWith(":") ? segments[index] !== "" : part === segments[index]))
  );
}

function decode<T>(part: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new AwsError("SerializationException", `The request's ${part} is malformed.`, { cause });
  }
}

function check<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => [path.join("."), message]);
  throw new AwsError("ValidationException", faults.map((parts) => parts.filter(Boolean).join(": ")).join("; "));
}
