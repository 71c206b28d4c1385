import type { Endpoint } from "@slipway/aws-protocol";
import type { ServiceName, Settings } from "@slipway/config";
import type { Transport } from "@slipway/queues";
import type { Store } from "@slipway/store";
import type { Log } from "./log.ts";
import type { Upgrade } from "./streams.ts";

/** What every app with stored state is given, whether it runs alone or beside the others. */
export interface AppContext {
  store: Store;
  /** Marks all that this store creates outside Redis. */
  storeId: string;
  transport: Transport;
  settings: Settings;
  log: Log;
  /** Every service's public API, as a user reaches it. It answers 503 before all are prepared, and at shutdown. */
  gateway: Endpoint;
  addresses: Addresses;
  /** Names the data folder, if this process holds its lock. */
  seat?: string;
}

/** With real ports, also where the setting was 0. */
export interface Addresses {
  ownPort: number;
  /** Where this process reaches the gateway over the network. */
  gatewayUrl: string;
  /** True only if that is known. */
  gatewayListensEverywhere: boolean;
}

export interface App {
  name: ServiceName;
  /** The AWS API. */
  api: Endpoint;
  /** Slipway's own routes under `/_slipway/<name>/`. They get the URL without that prefix, beginning with a slash. */
  routes?: Endpoint;
  /** WebSockets under the same prefix, which stays on the URL. */
  upgrade?: Upgrade;
  /** Runs before any request is answered. */
  prepare?(): Promise<void>;
  /** Reconciles, then starts the workers. Health turns green after it. */
  start?(): Promise<void>;
  stop?(): Promise<void>;
  runtimeHealth?(): Promise<RuntimeHealth>;
  /** Repairs what it finds wrong, or only looks, and says what that was. */
  reconcile?(dryRun: boolean): Promise<Finding[]>;
  /** Figures for Prometheus, read when it asks. */
  samples?(): Promise<Sample[]>;
}

export interface RuntimeHealth {
  name: string;
  available: boolean;
  detail: string;
}

export interface Finding {
  kind: string;
  subject: string;
  action: string;
}

export interface Sample {
  /** Without the app's prefix. A name that ends in `_total` is a counter. */
  name: string;
  help: string;
  values: { labels: Record<string, string>; value: number }[];
}
