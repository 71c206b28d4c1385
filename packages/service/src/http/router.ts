import { type RequestHead, signingNameOf } from "@slipway/aws-protocol";
import type { FastifyInstance } from "fastify";
import { ADMIN_PREFIX, routesPrefix } from "../admin.ts";
import type { App } from "../app.ts";
import type { ServiceModule } from "../module.ts";
import type { HttpContext } from "./create-fastify.ts";
import { createServiceServer, type Interceptor } from "./service-server.ts";
import type { Upgrade } from "./streams.ts";

/** What answers a request. */
export interface Destination {
  server: FastifyInstance;
  upgrade?: Upgrade;
}

/** Chooses a request's destination from its head alone, so that no body is read on the way. */
export type Router = (request: RequestHead) => Destination | Promise<Destination>;

/** The services of some apps. Each one's server is made by its first request. */
export class ServiceDirectory {
  readonly #context: HttpContext;
  readonly #intercept: Interceptor | undefined;
  readonly #entries: { app: App; module: ServiceModule; destination?: Promise<Destination> }[];

  constructor(apps: App[], context: HttpContext, intercept?: Interceptor) {
    this.#context = context;
    this.#intercept = intercept;
    this.#entries = apps.flatMap((app) => app.definition.services.map((module) => ({ app, module })));
  }

  /** The service whose own route this is. For an AWS call: by its signature, or failing that its target or path. */
  moduleOf(request: RequestHead): ServiceModule | undefined {
    const { url, headers } = request;
    const find = (matches: (module: ServiceModule) => unknown) =>
      this.#entries.find(({ module }) => matches(module))?.module;
    const signedFor = signingNameOf(request);
    if (url.startsWith(ADMIN_PREFIX)) {
      // In a bucket's own host, this is the beginning of a key.
      const claimant = find(({ signingName, claims }) => signingName === signedFor && claims?.(request));
      return claimant ?? find(({ name }) => url.startsWith(routesPrefix(name)));
    }
    if (signedFor) return find(({ signingName }) => signingName === signedFor);
    const target = headers["x-amz-target"];
    if (target) return find(({ targetPrefix }) => targetPrefix && target.startsWith(`${targetPrefix}.`));
    // A claim comes first, since in a bucket's own host any path is a key.
    return (
      find(({ claims }) => claims?.(request)) ??
      find(({ pathPrefix, streamedPrefix }) =>
        [pathPrefix, streamedPrefix].some((path) => path && url.startsWith(path)),
      )
    );
  }

  open(module: ServiceModule): Promise<Destination> {
    const entry = this.#entries.find((each) => each.module === module);
    if (!entry) throw new Error(`No app here has the service ${module.name}`);
    entry.destination ??= this.#create(entry.app, module).catch((error) => {
      entry.destination = undefined;
      throw error;
    });
    return entry.destination;
  }

  async #create(app: App, module: ServiceModule): Promise<Destination> {
    const service = await module.api();
    const backend = await app.open(module, service);
    const parts = {
      name: module.name,
      streamedPrefix: module.streamedPrefix,
      service,
      backend,
      intercept: this.#intercept,
    };
    return { server: await createServiceServer(this.#context, parts), upgrade: backend.upgrade };
  }
}
