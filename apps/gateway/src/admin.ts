import {
  errorResponse,
  jsonResponse,
  pathOf,
  unknownOperation,
  type WireRequest,
  type WireResponse,
} from "@slipway/aws-protocol";
import { within } from "@slipway/queues";
import {
  type Finding,
  HEALTH_PATH,
  type Health,
  healthSchema,
  METRICS_PATH,
  PROMETHEUS_TEXT,
  RECONCILE_PATH,
  reconcileReportSchema,
  routesPrefix,
} from "@slipway/service";
import { SERVICE_NAMES, type Services } from "./routing.ts";

/** Longer than a service waits for Redis, so that it can say when that is the trouble. */
const HEALTH_WITHIN_MS = 6_000;

/** Each service has the same admin routes; the gateway joins their answers. */
export async function answerAdmin(request: WireRequest, services: Services): Promise<WireResponse> {
  const owner = SERVICE_NAMES.find((name) => request.url.startsWith(routesPrefix(name)));
  if (owner) return services[owner](request);
  switch (`${request.method} ${pathOf(request)}`) {
    case `GET ${HEALTH_PATH}`:
    case `HEAD ${HEALTH_PATH}`:
      return health(request, services);
    case `GET ${METRICS_PATH}`:
      return metrics(request, services);
    case `GET ${RECONCILE_PATH}`:
    case `POST ${RECONCILE_PATH}`:
      return reconcile(request, services);
    default:
      return errorResponse(request, unknownOperation(request));
  }
}

async function health(request: WireRequest, services: Services): Promise<WireResponse> {
  const reports = await Promise.all(
    SERVICE_NAMES.map(async (name) => ({
      name,
      ...readHealth(await within(HEALTH_WITHIN_MS, services[name]({ ...request, method: "GET" }))),
    })),
  );
  const worst = (["unavailable", "starting"] as const).find((status) =>
    reports.some((report) => report.status === status),
  );
  const redis = reports.flatMap((report) => report.redis ?? []);
  const body: Health = {
    status: worst ?? "ok",
    redis: redis.find(({ available }) => !available) ?? redis[0],
    runtime: reports.find((report) => report.runtime)?.runtime,
    services: Object.fromEntries(reports.map(({ name, status }) => [name, status])),
  };
  return jsonResponse(request, worst ? 503 : 200, body);
}

function readHealth(response: WireResponse | undefined): Health {
  try {
    return healthSchema.parse(JSON.parse(response?.body ?? ""));
  } catch {
    return { status: "unavailable" };
  }
}

/** A service that is down leaves its figures out, and the others still report. */
async function metrics(request: WireRequest, services: Services): Promise<WireResponse> {
  const responses = await Promise.all(SERVICE_NAMES.map((name) => services[name](request)));
  const pages = responses.filter(({ status }) => status === 200).map(({ body }) => body);
  if (pages.length === 0 && responses[0]) return responses[0];
  return { status: 200, headers: { "content-type": PROMETHEUS_TEXT }, body: pages.join("\n") };
}

async function reconcile(request: WireRequest, services: Services): Promise<WireResponse> {
  const findings: Finding[] = [];
  for (const name of SERVICE_NAMES) {
    const response = await services[name](request);
    if (response.status !== 200) return response;
    findings.push(...reconcileReportSchema.parse(JSON.parse(response.body)).findings);
  }
  return jsonResponse(request, 200, { findings });
}
