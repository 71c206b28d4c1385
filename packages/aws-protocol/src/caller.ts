import { type RoleSession, sessionOf } from "./role-session.ts";
import { accessKeyOf, type Scope, scopeOf } from "./scope.ts";
import type { Endpoint, RequestHead } from "./wire.ts";

/** Names the part of Slipway that makes a call: a service, the command or the console. */
export const OWN_CALL_HEADER = "x-slipway-caller";

/** Carries `Caller.watchers`, as `queue=id` pairs in the form of a URL's query. */
export const WATCHERS_HEADER = "x-slipway-watchers";

export type Principal = { kind: "client"; accessKey?: string } | { kind: "slipway"; name: string };

/** Who makes a call. Every call has one, also a call between two services. */
export interface Caller {
  scope: Scope;
  principal: Principal;
  /** Set if it acts with a role, whose policies then apply. */
  session?: RoleSession;
  /** The host and port at which the caller reached Slipway, also behind the gateway. */
  host?: string;
  /** The same on each retry of one SDK call, which makes an operation with no token safe to retry. */
  invocationId?: string;
  /** Who is to be woken by changes to the task or job that the call makes. Only Slipway's own calls have any. */
  watchers?: { queue: string; id: string }[];
  /** Gives a signal that aborts when the caller hangs up. Few calls need one, so it is made on demand. */
  hangUpSignal?(): AbortSignal;
}

/**
 * The host and port for an address that the caller is handed. What a part of Slipway is handed ends up with users, as
 * a stack's outputs do, and they cannot resolve the name by which services know the gateway.
 */
export function publicHostOf({ principal, host = "localhost" }: Caller): string {
  return principal.kind === "slipway" ? host.replace(/^[a-z][^:]*/i, "localhost") : host;
}

export function callerOf(request: Pick<RequestHead, "url" | "headers">): Caller {
  const { headers } = request;
  const name = headers[OWN_CALL_HEADER];
  return {
    scope: scopeOf(request),
    principal: name ? { kind: "slipway", name } : { kind: "client", accessKey: accessKeyOf(request) },
    session: sessionOf(request),
    host: headers["x-forwarded-host"] ?? headers.host,
    invocationId: headers["amz-sdk-invocation-id"],
    watchers: name ? readWatchers(headers[WATCHERS_HEADER]) : undefined,
  };
}

function readWatchers(header: string | undefined): Caller["watchers"] {
  return header ? Array.from(new URLSearchParams(header), ([queue, id]) => ({ queue, id })) : undefined;
}

export function writeWatchers(watchers: NonNullable<Caller["watchers"]>): string {
  return String(new URLSearchParams(watchers.map(({ queue, id }): [string, string] => [queue, id])));
}

/** Marks all that is sent to `endpoint` as coming from this part of Slipway. */
export function callingAs(name: string, endpoint: Endpoint): Endpoint {
  return (request) => endpoint({ ...request, headers: { [OWN_CALL_HEADER]: name, ...request.headers } });
}
