import {
  AwsError,
  type Endpoint,
  errorResponse,
  jsonResponse,
  pathOf,
  serviceUnavailable,
  unknownOperation,
  type WireRequest,
  type WireResponse,
} from "@slipway/aws-protocol";
import { ContentionError, StoreUnavailableError, UnreadableRecordError } from "@slipway/store";
import {
  ADMIN_PREFIX,
  HEALTH_PATH,
  type Health,
  METRICS_PATH,
  PROMETHEUS_TEXT,
  RECONCILE_PATH,
  type RedisHealth,
  routesPrefix,
} from "./admin.ts";
import type { App } from "./app.ts";
import type { Log } from "./log.ts";
import { AppMetrics } from "./metrics.ts";

export interface AppHost {
  log: Log;
  isReady(): boolean;
  redisHealth(): Promise<RedisHealth>;
}

/** An app as others see it: its AWS API and its admin routes, with every failure put in AWS's format. */
export function appEndpoint(app: App, host: AppHost): Endpoint {
  const metrics = new AppMetrics(app.name);

  async function health(request: WireRequest): Promise<WireResponse> {
    const redis = await host.redisHealth();
    const status = !redis.available ? "unavailable" : host.isReady() ? "ok" : "starting";
    const body: Health = { status, redis, runtime: await app.runtimeHealth?.() };
    return jsonResponse(request, status === "ok" ? 200 : 503, body);
  }

  async function admin(request: WireRequest): Promise<WireResponse> {
    const prefix = routesPrefix(app.name);
    if (app.routes && request.url.startsWith(prefix)) {
      return app.routes({ ...request, url: request.url.slice(prefix.length - 1) });
    }
    switch (`${request.method} ${pathOf(request)}`) {
      case `GET ${HEALTH_PATH}`:
      case `HEAD ${HEALTH_PATH}`:
        return health(request);
      case `GET ${METRICS_PATH}`: {
        const body = await metrics.render((await app.samples?.()) ?? []);
        return { status: 200, headers: { "content-type": PROMETHEUS_TEXT }, body };
      }
      case `GET ${RECONCILE_PATH}`:
      case `POST ${RECONCILE_PATH}`:
        if (!host.isReady()) throw serviceUnavailable("Slipway is starting.");
        return jsonResponse(request, 200, { findings: (await app.reconcile?.(request.method === "GET")) ?? [] });
      default:
        throw unknownOperation(request);
    }
  }

  return async (request) => {
    const fail = (error: unknown) => errorResponse(request, toAwsError(error, host.log));
    if (request.url.startsWith(ADMIN_PREFIX)) return admin(request).catch(fail);
    const startedAt = performance.now();
    const response = await app.api(request).catch(fail);
    metrics.observeRequest(response.status, performance.now() - startedAt);
    return response;
  };
}

export function toAwsError(error: unknown, log: Log): AwsError {
  if (error instanceof AwsError) return error;
  if (error instanceof StoreUnavailableError || error instanceof ContentionError)
    return serviceUnavailable(error.message);
  const known = error instanceof UnreadableRecordError;
  if (!known) log.failure(error);
  const message = known ? error.message : "Slipway met an internal error; its log has the details.";
  return new AwsError("ServerException", message, { status: 500 });
}
