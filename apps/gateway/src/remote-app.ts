import type { IncomingMessage } from "node:http";
import { AwsError, type Endpoint, parseJson } from "@slipway/aws-protocol";
import type { Fault, FaultRequest } from "@slipway/faults";
import {
  APP_CONTROL_PREFIX,
  type App,
  type AppDefinition,
  Forwarder,
  HEALTH_PATH,
  healthSchema,
  METRICS_PATH,
  notAnswering,
  RECONCILE_PATH,
  reconcileReportSchema,
  remoteEndpoint,
  type ServiceBackend,
} from "@slipway/service";
import type { RouteHandlerMethod } from "fastify";
import { z } from "zod";

const SILENCE_LIMIT_MS = 30_000;
const errorSchema = z.object({ __type: z.string(), message: z.string() });
/** It comes from our own code, which has checked it. */
const faultSchema = z.custom<Fault>();

/** An app that runs in another process. */
export class RemoteApp implements App {
  readonly definition: AppDefinition;
  readonly #url: string;
  readonly #endpoint: Endpoint;
  readonly #forwarder: Forwarder;

  constructor(definition: AppDefinition, url: string) {
    this.definition = definition;
    this.#url = url;
    this.#endpoint = remoteEndpoint(definition.name, url);
    this.#forwarder = new Forwarder({
      url: new URL(url).origin,
      silenceLimitMs: SILENCE_LIMIT_MS,
      notAnswering: (cause) => notAnswering(definition.name, url, cause),
    });
  }

  async open(): Promise<ServiceBackend> {
    const answer: RouteHandlerMethod = ({ raw, body }, reply) =>
      this.#forwarder.forward(raw, reply.hijack().raw, this.#readdress(raw), body);
    const routes: ServiceBackend["routes"] = (server, _options, ready) => {
      server.all("/*", answer);
      ready();
    };
    return {
      answer,
      routes,
      streamedRoutes: routes,
      upgrade: (request, socket) => this.#forwarder.forwardUpgrade(request, socket, this.#readdress(request)),
    };
  }

  /** Its answer has a body even when its status is 503. */
  async health() {
    return healthSchema.parse(parseJson((await this.#send("GET", HEALTH_PATH)).body));
  }

  metrics() {
    return this.#text("GET", METRICS_PATH);
  }

  async reconcile(dryRun: boolean) {
    return (await this.#json(reconcileReportSchema, dryRun ? "GET" : "POST", RECONCILE_PATH)).findings;
  }

  reset() {
    return this.#json(z.looseObject({}), "POST", `${APP_CONTROL_PREFIX}reset`);
  }

  async listFaults() {
    return (await this.#json(z.object({ faults: z.array(faultSchema) }), "GET", `${APP_CONTROL_PREFIX}faults`)).faults;
  }

  addFault(request: FaultRequest) {
    return this.#json(faultSchema, "POST", `${APP_CONTROL_PREFIX}faults`, request);
  }

  async clearFaults(id?: string) {
    const path = `${APP_CONTROL_PREFIX}faults${id === undefined ? "" : `/${encodeURIComponent(id)}`}`;
    try {
      return (await this.#json(z.object({ cleared: z.number() }), "DELETE", path)).cleared;
    } catch (error) {
      if (error instanceof AwsError && error.code === "NotFoundException") return 0;
      throw error;
    }
  }

  /** The gateway has judged the host and origin, by names that the app may not have been told of. */
  #readdress({ headers }: IncomingMessage): Record<string, string> {
    delete headers.origin;
    return { host: new URL(this.#url).host, "x-forwarded-host": String(headers["x-forwarded-host"] ?? headers.host) };
  }

  #send(method: string, url: string, input?: object) {
    const headers = input ? { "content-type": "application/json" } : {};
    return this.#endpoint({ method, url, headers, body: Buffer.from(input ? JSON.stringify(input) : "") });
  }

  async #text(method: string, url: string, input?: object): Promise<string> {
    const { status, body } = await this.#send(method, url, input);
    if (status === 200) return body;
    const { data } = errorSchema.safeParse(parseJson(body));
    throw data
      ? new AwsError(data.__type, data.message, { status })
      : notAnswering(this.definition.name, this.#url, body);
  }

  async #json<T>(schema: z.ZodType<T>, method: string, url: string, input?: object): Promise<T> {
    return schema.parse(parseJson(await this.#text(method, url, input)));
  }
}
