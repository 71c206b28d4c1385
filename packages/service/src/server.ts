import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import {
  type Endpoint,
  errorResponse,
  jsonResponse,
  pathOf,
  serviceUnavailable,
  unknownOperation,
} from "@slipway/aws-protocol";
import type { ServiceName, Settings } from "@slipway/config";
import { DataFolderError, lockDataFolder } from "@slipway/managed-redis";
import { HEALTH_PATH, type Health, routesPrefix } from "./admin.ts";
import type { Addresses, App, AppContext } from "./app.ts";
import { appEndpoint } from "./app-endpoint.ts";
import { Cleanups } from "./cleanups.ts";
import { type Connection, connect } from "./connect.ts";
import { keepNothing } from "./ephemeral.ts";
import { type Handlers, listen } from "./http-server.ts";
import type { Log } from "./log.ts";
import { gatewayGuard } from "./peer-guard.ts";
import { remoteEndpoint } from "./remote-endpoint.ts";
import { type Diversion, headOf, type Upgrade } from "./streams.ts";

export interface Host {
  settings: Settings;
  /** Makes an app, and gives its endpoint. Apps start in the order mounted, and stop in reverse. */
  mount(create: (context: AppContext) => App | Promise<App>): Promise<Endpoint>;
  /** Gives this the first look at each request that has passed the guards, before its body is read. */
  divert(diversion: Diversion): void;
  /** Says where the WebSockets go of a service that is not mounted here. */
  forwardUpgrades(service: ServiceName, upgrade: Upgrade): void;
}

/** What one process runs. */
export interface Composition {
  /** `required` refuses a folder that is in use; `wanted` goes on without the lock. */
  folderLock?: "required" | "wanted";
  /** It runs every service, so that they reach each other without the network. */
  isWhole?: boolean;
  /** Containers may reach its port. */
  isGateway?: boolean;
  /** The command that clears up after `--ephemeral` if this process is killed. It is given the folder and runtime. */
  sweeper?: string[];
  /** Mounts the apps, and gives the endpoint that answers on the port. */
  assemble(host: Host): Promise<Endpoint>;
}

export interface Server {
  url: string;
  stop(): Promise<void>;
}

/** Resolves once health is green. If it fails, it leaves nothing running. */
export async function startServer(composition: Composition, settings: Settings, log: Log): Promise<Server> {
  const cleanups = new Cleanups();
  const apps: App[] = [];
  let front: Endpoint = whileStarting;
  let diversion: Diversion | undefined;
  const upgrades = new Map<ServiceName, Upgrade>();
  let connection: Connection | undefined;
  let ready = false;
  let stopping: Promise<void> | undefined;
  const stop = () => {
    front = async (request) => errorResponse(request, serviceUnavailable("Slipway is shutting down."));
    stopping ??= cleanups.run(log);
    return stopping;
  };

  try {
    if (settings.ephemeral) keepNothing(settings, composition.sweeper, cleanups);
    const seat = await takeSeat(composition.folderLock, settings.dataDir, cleanups);
    // The port comes first, so that a busy one is found before any stored work is touched.
    const handlers: Handlers = {
      endpoint: (request) => front(request),
      guard: composition.isGateway ? gatewayGuard((request) => front(request)) : undefined,
      divert: (request, response) => diversion?.(request, response) ?? false,
      async upgrade(request, socket) {
        const [, upgrade] = [...upgrades].find(([name]) => request.url?.startsWith(routesPrefix(name))) ?? [];
        if (!upgrade) throw unknownOperation({ ...headOf(request), body: Buffer.alloc(0) });
        await upgrade(request, socket);
      },
    };
    const http = await listen(handlers, settings, log);
    cleanups.add(() => http.close());
    const gateway: Endpoint = composition.isWhole ? handlers.endpoint : remoteEndpoint("gateway", settings.gatewayUrl);
    const addresses: Addresses = {
      ownPort: http.port,
      gatewayUrl: composition.isWhole ? http.url : settings.gatewayUrl,
      gatewayListensEverywhere: composition.isWhole === true && http.listensEverywhere,
    };
    const endpoint = await composition.assemble({
      settings,
      divert(given) {
        diversion = given;
      },
      forwardUpgrades: (service, upgrade) => void upgrades.set(service, upgrade),
      async mount(create) {
        connection ??= await connect(settings, log, cleanups, composition.folderLock === "required");
        const app = await create({ ...connection.context, gateway, addresses, seat });
        if (app.upgrade) upgrades.set(app.name, app.upgrade);
        apps.push(app);
        cleanups.add(() => app.stop?.());
        return appEndpoint(app, { log, isReady: () => ready, redisHealth: connection.redisHealth });
      },
    });
    for (const app of apps) await app.prepare?.();
    front = endpoint;
    for (const app of apps) await app.start?.();
    ready = true;
    return { url: http.url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

const whileStarting: Endpoint = async (request) =>
  pathOf(request) === HEALTH_PATH
    ? jsonResponse(request, 503, { status: "starting" } satisfies Health)
    : errorResponse(request, serviceUnavailable("Slipway is starting."));

async function takeSeat(
  need: Composition["folderLock"],
  dataDir: string,
  cleanups: Cleanups,
): Promise<string | undefined> {
  if (!need) return undefined;
  try {
    const lock = await lockDataFolder(dataDir);
    cleanups.add(() => lock.release());
    return `${hostname()}:${realpathSync(dataDir)}`;
  } catch (error) {
    if (need === "wanted" && error instanceof DataFolderError) return undefined;
    throw error;
  }
}
