import { Agent, createServer, request as httpRequest, type IncomingHttpHeaders, type Server } from "node:http";
import { pipeline } from "node:stream";
import { errorResponse, serviceUnavailable } from "@slipway/aws-protocol";
import { headOf, type Log, type PeerGuard, toAwsError } from "@slipway/service";

/** As the gateway's own, which is longer than clients keep an idle connection. */
const KEEP_CLIENTS_MS = 72_000;
const KEEP_GATEWAY_MS = 30_000;

/** Passes on the requests that the guard allows. The gateway may be another process, and takes them for the host's. */
export function createContainerProxy(gatewayUrl: string, guard: PeerGuard, log: Log): Server {
  const agent = new Agent({ keepAlive: true, timeout: KEEP_GATEWAY_MS });
  // An upload may take any time.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: KEEP_CLIENTS_MS }, async (request, response) => {
    const refuse = (error: unknown) => {
      const { status, headers, body } = errorResponse(headOf(request), toAwsError(error, log));
      if (!response.headersSent) response.writeHead(status, headers).end(body);
    };
    try {
      await guard(request);
      if (request.destroyed) return;
      const { method, url: path } = request;
      const call = httpRequest(gatewayUrl, { agent, method, path, headers: endToEnd(request.headers) }, (answer) => {
        // Node frames the answer anew, as this client's version of HTTP allows.
        const { "transfer-encoding": _, ...headers } = endToEnd(answer.headers);
        pipeline(answer, response.writeHead(answer.statusCode ?? 502, headers), () => {});
      });
      call.on("error", (cause) => refuse(serviceUnavailable("Slipway's gateway is not answering.", cause)));
      // A client may not read an early answer until it has sent everything.
      call.on("close", () => request.unpipe(call).resume());
      response.on("close", () => (response.writableFinished && call.writableEnded) || call.destroy());
      request.pipe(call);
    } catch (error) {
      refuse(error);
    }
  });
  return server.on("close", () => agent.destroy());
}

/** Without `upgrade`, no request can turn its connection into one that the guard does not see. */
function endToEnd({ connection, upgrade, "keep-alive": _, ...headers }: IncomingHttpHeaders): IncomingHttpHeaders {
  return headers;
}
