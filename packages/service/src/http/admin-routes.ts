import { faultRequestSchema } from "@slipway/faults";
import type { FastifyPluginCallback } from "fastify";
import { HEALTH_PATH, METRICS_PATH, PROMETHEUS_TEXT, RECONCILE_PATH } from "../admin.ts";
import type { AppControl } from "../app.ts";
import { send } from "./create-fastify.ts";
import { jsonRoutes, notFound, type RouteTable, sendJson } from "./routes.ts";

/** The same on the gateway's port and on that of an app that runs alone. */
export function statusRoutes(control: AppControl): FastifyPluginCallback {
  return (server, _options, ready) => {
    server.get(HEALTH_PATH, { exposeHeadRoute: true }, async (_request, reply) => {
      const health = await control.health();
      return sendJson(reply, health.status === "ok" ? 200 : 503, health);
    });
    server.get(METRICS_PATH, async (_request, reply) =>
      send(reply, { status: 200, headers: { "content-type": PROMETHEUS_TEXT }, body: await control.metrics() }),
    );
    server.route({
      method: ["GET", "POST"],
      url: RECONCILE_PATH,
      handler: async ({ method }, reply) =>
        sendJson(reply, 200, { findings: await control.reconcile(method === "GET") }),
    });
    ready();
  };
}

const CONTROL_ROUTES: RouteTable<AppControl> = {
  "GET /faults": async (_, control) => ({ faults: await control.listFaults() }),
  "POST /faults": ({ body }, control) => control.addFault(body(faultRequestSchema)),
  "DELETE /faults": async (_, control) => ({ cleared: await control.clearFaults() }),
  async "DELETE /faults/:id"({ param }, control) {
    const cleared = await control.clearFaults(param("id"));
    if (cleared === 0) throw notFound(`There is no fault ${param("id")}.`);
    return { cleared };
  },
  "POST /reset": (_, control) => control.reset(),
};

/** Faults and reset. They are whole only on the gateway, so an app that runs alone has them under its own prefix. */
export const controlRoutes = (control: AppControl) => jsonRoutes(CONTROL_ROUTES, control);
