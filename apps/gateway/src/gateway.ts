import { goesUpstream } from "@slipway/config";
import {
  ADMIN_PREFIX,
  controlRoutes,
  createFastify,
  type GatewayHost,
  type Router,
  ServiceDirectory,
  StartupError,
  statusRoutes,
} from "@slipway/service";
import { AllApps } from "./all-apps.ts";
import { CallFaults } from "./call-faults.ts";
import { consoleRoutes, isBrowserAtRoot } from "./console.ts";
import { otherServices } from "./other-services.ts";
import { ownAddressRoutes } from "./own-address.ts";
import { RemoteApp } from "./remote-app.ts";

/**
 * One address for all the services. A request goes to the service that it is for, in this process or another; to the
 * admin routes and the console; or else to the upstream. The gateway stores nothing, and sends each request on once.
 */
export async function createGateway(host: GatewayHost): Promise<Router> {
  const { upstream, upstreamServices, localServices, appUrls } = host.settings;
  if (!upstream && upstreamServices.length > 0) throw new StartupError("--upstream-services needs --upstream URL.");
  const both = localServices.find((name) => upstreamServices.includes(name));
  if (both) throw new StartupError(`${both} cannot be in both --upstream-services and --local-services.`);
  const apps = host.apps.map(
    (app) => host.localApps.find(({ definition }) => definition === app) ?? new RemoteApp(app, appUrls[app.name] ?? ""),
  );
  const faults = new CallFaults();
  const directory = new ServiceDirectory(apps, host, faults.intercept);
  const all = new AllApps(apps, faults.list, upstream);

  const admin = createFastify(host);
  admin.register(statusRoutes(all)).register(controlRoutes(all), { prefix: ADMIN_PREFIX }).register(consoleRoutes);
  admin.register(ownAddressRoutes, { prefix: ADMIN_PREFIX });
  const others = createFastify(host).addHook("onRequest", otherServices(upstream));
  await Promise.all([admin.ready(), others.ready()]);

  return (request) => {
    const module = directory.moduleOf(request);
    const isAdmin = `${request.url}/`.replace("?", "/").startsWith(ADMIN_PREFIX) || isBrowserAtRoot(request);
    if (isAdmin) return module ? directory.open(module) : { server: admin };
    return module && !goesUpstream(module, host.settings) ? directory.open(module) : { server: others };
  };
}
