import { AwsError, type Caller, callerOf, queryOf, type Scope } from "@slipway/aws-protocol";
import { memberOf } from "@slipway/aws-protocol/codecs";
import type { FastifyPluginCallback, FastifyReply, FastifyRequest } from "fastify";
import type { z } from "zod";
import { bodyOf, send } from "./create-fastify.ts";
import { headOf } from "./streams.ts";

export interface RouteCall {
  /** From the `Authorization` header, as in the AWS APIs. */
  caller: Caller;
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

/** By "METHOD /path/:param". */
export type RouteTable<Context> = Record<string, Route<Context>>;

/** Makes a fastify plugin of routes that take and give JSON. */
export function jsonRoutes<Context>(table: RouteTable<Context>, context: Context): FastifyPluginCallback {
  return (server, _options, ready) => {
    for (const [key, handle] of Object.entries(table)) {
      const [method = "", url = ""] = key.split(" ");
      server.route({
        method,
        url,
        handler: async (request, reply) => sendJson(reply, 200, await handle(callOf(request), context)),
      });
    }
    ready();
  };
}

export function sendJson(reply: FastifyReply, status: number, body: object): FastifyReply {
  return send(reply, { status, headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

export function notFound(message: string): AwsError {
  return new AwsError("NotFoundException", message, { status: 404 });
}

function callOf(request: FastifyRequest): RouteCall {
  const caller = callerOf(headOf(request.raw));
  return {
    caller,
    scope: caller.scope,
    param: (name) => String(memberOf(request.params, name) ?? ""),
    query: (schema) => check(schema, Object.fromEntries(queryOf(request))),
    body: (schema) => check(schema, parseBody(bodyOf(request))),
  };
}

function parseBody(body: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body) || "{}");
  } catch (cause) {
    throw new AwsError("SerializationException", "The request's body is malformed.", { cause });
  }
}

function check<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => [path.join("."), message]);
  throw new AwsError("ValidationException", problems.map((parts) => parts.filter(Boolean).join(": ")).join("; "));
}
