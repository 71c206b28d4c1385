// A service such as CloudWatch has moved from query to newer protocols, and answers in whichever it is called.
import type { IncomingHttpHeaders } from "node:http";
import { AwsError, type Protocol, type ServiceApi } from "@slipway/aws-protocol";
import type { FastifyInstance } from "fastify";

function protocolOf(headers: IncomingHttpHeaders): Protocol {
  if (headers["smithy-protocol"] === "rpc-v2-cbor") return "smithy-rpc-v2-cbor";
  return headers["x-amz-target"] ? "json" : "query";
}

/** Lets routes of one path differ by the constraint `protocol`. */
export function routeByProtocol(server: FastifyInstance): void {
  server.addConstraintStrategy({
    name: "protocol",
    storage() {
      const routes = new Map();
      return { get: (protocol) => routes.get(protocol) ?? null, set: (protocol, route) => routes.set(protocol, route) };
    },
    deriveConstraint: ({ headers }) => protocolOf(headers),
  });
}

/** Handlers throw query's code. The newer protocols name the error's shape, and give that code in a header. */
export function inNewerProtocol({ errorShapes }: ServiceApi, error: AwsError): AwsError {
  if (!errorShapes) return error;
  const { code, message, status, members } = error;
  const headers = { ...error.headers, "x-amzn-query-error": `${code};${status < 500 ? "Sender" : "Receiver"}` };
  return new AwsError(errorShapes[code] ?? code, message, { status, members, headers });
}
