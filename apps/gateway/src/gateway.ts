import type { Endpoint } from "@slipway/aws-protocol";
import { ADMIN_PREFIX, type Host, headOf, type RequestHead, StartupError } from "@slipway/service";
import { answerAdmin } from "./admin.ts";
import { answerConsole, isForConsole } from "./console.ts";
import { withFaults } from "./faults/with-faults.ts";
import { refuseOtherService, wantedService } from "./other-services.ts";
import { type Services, serviceFor } from "./routing.ts";
import { reply, Upstream } from "./upstream.ts";

/** One address for all the services. It stores nothing, and sends each request on exactly once. */
export function createGateway(services: Services, host: Pick<Host, "settings" | "divert">): Endpoint {
  const { upstream: url, upstreamServices } = host.settings;
  if (!url && upstreamServices.length > 0) throw new StartupError("--upstream-services needs --upstream URL.");
  const upstream = url ? new Upstream(url) : undefined;
  const handedOver = new Set<string | undefined>(["s3", ...upstreamServices]);
  const ownerOf = (request: RequestHead) => (handedOver.has(wantedService(request)) ? undefined : serviceFor(request));

  // Such a body may be of any size, so it is never held in memory.
  host.divert((request, response) => {
    const head = headOf(request);
    if (head.url.startsWith(ADMIN_PREFIX) || isForConsole(head) || ownerOf(head)) return false;
    if (upstream) upstream.relay(request, response);
    else if (wantedService(head)) reply(response, refuseOtherService(head));
    else return false;
    return true;
  });

  const route: Endpoint = async (request) => {
    if (isForConsole(request)) return answerConsole(request);
    if (request.url.startsWith(ADMIN_PREFIX)) return answerAdmin(request, services);
    const owner = ownerOf(request);
    if (owner) return services[owner](request);
    return upstream ? upstream.call(request) : refuseOtherService(request);
  };
  return withFaults(route, services);
}
