import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { KubeConfig } from "@kubernetes/client-node";
import { WebSocket } from "ws";
import { z } from "zod";
import { ContainerError, RuntimeUnavailableError } from "../driver.ts";
import type { RuntimeOptions } from "../runtime-options.ts";

export type ClusterChoice = Pick<RuntimeOptions, "kubeContext" | "kubeNamespace">;
export type Query = Record<string, string | number | boolean | undefined>;

export interface Call {
  method?: "GET" | "POST" | "PATCH" | "DELETE";
  /** Within the namespace, unless it begins with a slash. */
  path: string;
  query?: Query;
  body?: object;
  signal?: AbortSignal;
}

/** The API server answered, and refused. */
export class ApiRefusal extends ContainerError {
  override name = "ApiRefusal";
  readonly status: number;
  readonly reason: string | undefined;

  constructor(status: number, { message, reason }: Status) {
    super(message);
    this.status = status;
    this.reason = reason;
  }
}

const Status = z.object({ message: z.string(), reason: z.string().optional() });
type Status = z.infer<typeof Status>;
const Page = z.object({
  metadata: z.object({ resourceVersion: z.string().default("0"), continue: z.string().optional() }),
  items: z.array(z.unknown()),
});

const ANSWER_WITHIN_MS = 20_000;
const MOST_THROTTLED_TRIES = 5;
const PAGE_SIZE = 500;
/** What the library makes up when it finds no configuration. */
const MADE_UP_SERVER = "http://localhost:8080";

export const hasStatus = (error: unknown, status: number): error is ApiRefusal =>
  error instanceof ApiRefusal && error.status === status;

export function unlessMissing(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
  return undefined;
}

/**
 * Calls to one namespace of a cluster. The library finds the cluster and signs in. The calls are made here, since its
 * own have no time limit, open a connection each, and hide how a stream ended.
 */
export class KubeApi {
  readonly server: string;
  readonly namespace: string;
  readonly #config = new KubeConfig();
  readonly #agent: https.Agent | undefined;
  /** Every call waits for this, once the server has asked for a pause. */
  #throttled: Promise<void> | undefined;

  constructor({ kubeContext, kubeNamespace }: ClusterChoice) {
    const config = this.#config;
    config.loadFromDefault();
    if (kubeContext) config.setCurrentContext(kubeContext);
    const context = config.getContextObject(config.getCurrentContext());
    const cluster = config.getCurrentCluster();
    if (kubeContext && !context) throw new Error(`The kubeconfig has no context named ${kubeContext}.`);
    if (!cluster || (cluster.server === MADE_UP_SERVER && !cluster.skipTLSVerify)) {
      throw new Error("No cluster is configured. Set KUBECONFIG, or choose a context with --kube-context.");
    }
    this.server = cluster.server.replace(/\/$/, "");
    this.namespace = kubeNamespace ?? context?.namespace ?? "default";
    const isDirect = this.server.startsWith("https:") && !cluster.proxyUrl;
    this.#agent = isDirect ? new https.Agent({ keepAlive: true, maxFreeSockets: 32 }) : undefined;
  }

  async call(call: Call): Promise<unknown> {
    const signal = AbortSignal.timeout(MOST_THROTTLED_TRIES * ANSWER_WITHIN_MS);
    const response = await this.open({ ...call, signal });
    return text(response).then(JSON.parse).catch(this.unavailable);
  }

  async list(path: string, query: Query): Promise<{ items: unknown[]; resourceVersion: string }> {
    const items: unknown[] = [];
    for (let next: string | undefined; ; ) {
      const page = Page.parse(await this.call({ path, query: { ...query, limit: PAGE_SIZE, continue: next } }));
      items.push(...page.items);
      next = page.metadata.continue;
      if (!next) return { items, resourceVersion: page.metadata.resourceVersion };
    }
  }

  /** Resolves at the head of a good answer. Its body has no time limit. */
  async open(call: Call): Promise<IncomingMessage> {
    for (let tries = 1; ; tries++) {
      await this.#throttled;
      const response = await this.#send(call).catch(this.unavailable);
      const { statusCode: status = 0, headers } = response;
      if (status < 300) return response;
      const refusal = statusIn(await text(response).catch(this.unavailable));
      if (status === 429) this.#throttled = sleep((Number(headers["retry-after"]) || 1) * 1000);
      if (status === 429 && tries < MOST_THROTTLED_TRIES) continue;
      const mayPass = status === 401 || status === 429 || status >= 500;
      throw mayPass ? this.unavailable(refusal) : new ApiRefusal(status, refusal);
    }
  }

  /** The socket is still connecting, so that no message can come before the caller listens. */
  async connect(path: string, query: URLSearchParams, protocols: string[]): Promise<WebSocket> {
    const {
      agent,
      ca,
      cert,
      key,
      auth,
      headers,
      rejectUnauthorized = true,
    } = await this.#signIn().catch(this.unavailable);
    const options = { agent, ca, cert, key, auth, headers, rejectUnauthorized, handshakeTimeout: ANSWER_WITHIN_MS };
    return new WebSocket(
      `${this.#urlOf(path).replace(/^http/, "ws")}?${query}`,
      protocols,
      options as http.ClientRequestArgs,
    );
  }

  readonly unavailable = (cause: { message: string }): never => {
    throw new RuntimeUnavailableError(`Kubernetes at ${this.server} is not answering: ${cause.message}`, { cause });
  };

  #urlOf(path: string): string {
    return this.server + (path.startsWith("/") ? path : `/api/v1/namespaces/${this.namespace}/${path}`);
  }

  /** For each call, since a token may have expired. */
  async #signIn(): Promise<RequestOptions> {
    const options: RequestOptions = {};
    await this.#config.applyToHTTPSOptions(options);
    return options;
  }

  async #send({ method = "GET", path, query = {}, body, signal }: Call): Promise<IncomingMessage> {
    const url = new URL(this.#urlOf(path));
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const signedIn = await this.#signIn();
    const payload = body && JSON.stringify(body);
    const headers = {
      ...signedIn.headers,
      "content-type": method === "PATCH" ? "application/strategic-merge-patch+json" : "application/json",
      "content-length": Buffer.byteLength(payload ?? ""),
    };
    const options = { ...signedIn, agent: this.#agent ?? signedIn.agent, method, headers, signal };
    return new Promise((resolve, reject) => {
      const request = (url.protocol === "https:" ? https : http).request(url, options, resolve).on("error", reject);
      const timer = setTimeout(() => request.destroy(new Error("the call timed out")), ANSWER_WITHIN_MS);
      for (const event of ["response", "close"]) request.once(event, () => clearTimeout(timer));
      request.end(payload);
    });
  }
}

/** A proxy on the way may answer in any form. */
function statusIn(body: string): Status {
  try {
    return Status.parse(JSON.parse(body));
  } catch {
    return { message: body.slice(0, 200) };
  }
}
