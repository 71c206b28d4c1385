import type { ServiceApi } from "@slipway/aws-protocol";
import type { Fault, FaultRequest } from "@slipway/faults";
import type { FastifyPluginCallback, RouteHandlerMethod } from "fastify";
import type { Health } from "./admin.ts";
import type { Upgrade } from "./http/streams.ts";
import type { AppDefinition, Finding, ServiceModule } from "./module.ts";

/** What the admin routes ask of one app, or of all of them together. */
export interface AppControl {
  health(): Promise<Health>;
  /** In Prometheus's text format. */
  metrics(): Promise<string>;
  reconcile(dryRun: boolean): Promise<Finding[]>;
  reset(): Promise<object>;
  listFaults(): Promise<Fault[]>;
  addFault(request: FaultRequest): Promise<Fault>;
  /** Removes one, or else all, and gives how many that was. */
  clearFaults(id?: string): Promise<number>;
}

/** An app as the HTTP layer sees it, in this process or in another. */
export interface App extends AppControl {
  definition: AppDefinition;
  open(module: ServiceModule, api: ServiceApi): Promise<ServiceBackend>;
}

/** What stands behind one service's routes. */
export interface ServiceBackend {
  /** Answers a call whose operation and caller are known. */
  answer: RouteHandlerMethod;
  onAnswered?(status: number, durationMs: number): void;
  routes?: FastifyPluginCallback;
  streamedRoutes?: FastifyPluginCallback;
  upgrade?: Upgrade;
}
