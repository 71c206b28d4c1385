import { accessKeyOf, type Scope, scopeOf } from "./scope.ts";
import type { Endpoint, RequestHead } from "./wire.ts";

/** Names the part of Slipway that makes a call: a service, the command or the console. */
export const OWN_CALL_HEADER = "x-slipway-caller";

export type Principal = { kind: "client"; accessKey?: string } | { kind: "slipway"; name: string };

/** Who makes a call. Every call has one, also a call between two services. */
export interface Caller {
  scope: Scope;
  principal: Principal;
  /** The host and port at which the caller reached Slipway, also behind the gateway. */
  host?: string;
  /** The same on each retry of one SDK call, which makes an operation with no token safe to retry. */
  invocationId?: string;
}

export function callerOf(request: Pick<RequestHead, "url" | "headers">): Caller {
  const { headers } = request;
  const name = headers[OWN_CALL_HEADER];
  return {
    scope: scopeOf(request),
    principal: name ? { kind: "slipway", name } : { kind: "client", accessKey: accessKeyOf(request) },
    host: headers["x-forwarded-host"] ?? headers.host,
    invocationId: headers["amz-sdk-invocation-id"],
  };
}

/** Marks all that is sent to `endpoint` as coming from this part of Slipway. */
export function callingAs(name: string, endpoint: Endpoint): Endpoint {
  return (request) => endpoint({ ...request, headers: { [OWN_CALL_HEADER]: name, ...request.headers } });
}
