import { APP_CONTROL_PREFIX } from "../admin.ts";
import type { App } from "../app.ts";
import { controlRoutes, statusRoutes } from "./admin-routes.ts";
import { createFastify, type HttpContext } from "./create-fastify.ts";
import { type Router, ServiceDirectory } from "./router.ts";

/** Routes for an app that has a port to itself. */
export async function routeSoleApp(app: App, context: HttpContext): Promise<Router> {
  const directory = new ServiceDirectory([app], context);
  const server = createFastify(context);
  server.register(statusRoutes(app)).register(controlRoutes(app), { prefix: APP_CONTROL_PREFIX });
  await server.ready();
  return (request) => {
    const module = directory.moduleOf(request);
    return module ? directory.open(module) : { server };
  };
}
