import { AwsError, type Endpoint, errorResponse, pathOf, type WireRequest } from "@slipway/aws-protocol";
import { type Fault, FaultList, faultRequestSchema } from "@slipway/faults";
import { ADMIN_PREFIX, createRoutes, notFound, type RouteTable, routesPrefix } from "@slipway/service";
import type { Services } from "../routing.ts";
import { answerWithFault } from "./api-faults.ts";

/** A fault is kept by the service in which it strikes. */
const KEEPERS = { spot: "ecs-runtime", pull: "ecs-runtime", capacity: "batch" } as const;
const KEEPER_NAMES = [...new Set(Object.values(KEEPERS))];

/** Adds the routes that set faults and that reset Slipway, and lets faults strike users' API calls. */
export function withFaults(gateway: Endpoint, services: Services): Endpoint {
  const own = new FaultList(["throttle", "error", "placement"]);

  /** Passes the request on to a service's route. Its answer is our own code's, so it is trusted to be a `T`. */
  async function ask<T extends object>(name: keyof Services, request: WireRequest): Promise<T> {
    const { status, body } = await services[name]({ ...request, url: routesPrefix(name) + request.url.slice(1) });
    const answer = JSON.parse(body);
    if (status !== 200) throw new AwsError(answer.__type, answer.message, { status });
    return answer;
  }

  async function clear(request: WireRequest, id?: string) {
    const here = own.clear(id);
    const answers = await Promise.all(KEEPER_NAMES.map((name) => ask<{ cleared: number }>(name, request)));
    return { cleared: answers.reduce((sum, { cleared }) => sum + cleared, here) };
  }

  const table: RouteTable<undefined> = {
    async "GET /faults"({ request }) {
      const answers = await Promise.all(KEEPER_NAMES.map((name) => ask<{ faults: Fault[] }>(name, request)));
      return { faults: [...answers.flatMap(({ faults }) => faults), ...own.all] };
    },
    async "POST /faults"({ request, body }) {
      const wanted = body(faultRequestSchema);
      const [, keeper] = Object.entries(KEEPERS).find(([kind]) => kind === wanted.kind) ?? [];
      return keeper ? ask(keeper, request) : own.add(wanted);
    },
    "DELETE /faults": ({ request }) => clear(request),
    async "DELETE /faults/:id"({ request, param }) {
      const outcome = await clear(request, param("id"));
      if (outcome.cleared === 0) throw notFound(`There is no fault ${param("id")}.`);
      return outcome;
    },
    async "POST /reset"({ request }) {
      await clear({ ...request, method: "DELETE", url: "/faults" });
      const outcome = await ask("ecs-runtime", request);
      await ask("cloudformation", request).catch((error) => {
        // One that is down applies its template when it starts.
        if (!(error instanceof AwsError && error.status === 503)) throw error;
      });
      return outcome;
    },
  };
  const routes = createRoutes(table, undefined);

  return async (request) => {
    if (!request.url.startsWith(ADMIN_PREFIX)) return answerWithFault(own, request) ?? gateway(request);
    const url = request.url.slice(ADMIN_PREFIX.length - 1);
    if (!/^\/(faults|reset)(\/|$)/.test(pathOf({ url }))) return gateway(request);
    return routes({ ...request, url }).catch((error) => {
      if (!(error instanceof AwsError)) throw error;
      return errorResponse(request, error);
    });
  };
}
