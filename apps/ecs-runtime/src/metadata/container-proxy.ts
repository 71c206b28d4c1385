import { createServer, type Server } from "node:http";
import { errorResponse, serviceUnavailable } from "@slipway/aws-protocol";
import {
  errorProtocolOf,
  Forwarder,
  headOf,
  type Log,
  type RequestGuard,
  SERVER_TIMEOUTS,
  toAwsError,
  writeResponse,
} from "@slipway/service";

/** Passes on the requests that the guard allows. The gateway may be another process, and takes them for the host's. */
export function createContainerProxy(gatewayUrl: string, guard: RequestGuard, log: Log): Server {
  const notAnswering = (cause: unknown) => serviceUnavailable("Slipway's gateway is not answering.", cause);
  const forwarder = new Forwarder({ url: new URL(gatewayUrl).origin, notAnswering });
  return createServer(SERVER_TIMEOUTS, async (request, response) => {
    try {
      await guard(request);
      if (!request.destroyed) await forwarder.forward(request, response, {});
    } catch (error) {
      writeResponse(response, errorResponse(errorProtocolOf(headOf(request)), toAwsError(error, log)));
    }
  });
}
