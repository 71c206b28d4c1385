import { createRuntime } from "@slipway/drivers";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { MIGRATIONS } from "@slipway/migrations";
import { openData, RedisBackend, Store } from "@slipway/store";
import { Redis } from "ioredis";
import { launch, SLIPWAY } from "../support/process.ts";
import { healthAt, ON_DOCKER, TestSlipway } from "../support/slipway.ts";

/** A Slipway whose Redis and containers a test can reach behind its back. */
export class OpenSlipway extends TestSlipway {
  async start(flags = []) {
    this.server ??= await startTestRedis();
    await super.start(["--redis-url", this.server.url, ...flags]);
    if (this.store) return this;
    this.backend = await RedisBackend.connect(this.server.url);
    this.redis = new Redis(this.server.url).on("error", () => {});
    this.store = new Store(this.backend);
    this.driver = await this.driverOf((await openData(this.store, MIGRATIONS)).storeId);
    return this;
  }

  async driverOf(storeId) {
    const options = { storeId, dataDir: this.dataDir, maxLogBytes: 1 << 20 };
    return (await createRuntime(this.env.SLIPWAY_RUNTIME, options)).driver;
  }

  async containerOf({ container: { taskArn } }) {
    return (await this.driver.list()).find(({ taskId }) => taskArn.endsWith(taskId));
  }

  /** Runs a command, such as `reconcile`, against this Slipway. */
  command(...args) {
    return launch([...SLIPWAY, ...args, "--endpoint", this.url]).exited;
  }

  async [Symbol.asyncDispose]() {
    await super[Symbol.asyncDispose]();
    this.backend?.close();
    this.redis?.disconnect();
    await this.server?.stop();
  }
}

/** A Slipway on the engine, whose jobs can use gates and journals. */
export const openOnDocker = (env = {}) => new OpenSlipway({ ...ON_DOCKER, ...env }).shareFolder();

/** One more process, on the Redis and the folder of an OpenSlipway. */
export async function serve(slipway, service, ...flags) {
  const shared = [
    "--port",
    "0",
    "--redis-url",
    slipway.server.url,
    "--data-dir",
    slipway.dataDir,
    "--runtime",
    "process",
  ];
  const child = launch([...SLIPWAY, "serve", service, ...shared, ...flags]);
  const [, url] = await child.prints(/ready at (\S+)\n/);
  const runtime = async () => (await healthAt(url)).runtime;
  return { ...child, url, runtime, [Symbol.asyncDispose]: () => child.signal("SIGTERM") };
}

/** Starts a container that belongs to no task. */
export async function startStray(driver) {
  const lists = ["ports", "mounts", "tmpfs", "ulimits", "extraHosts", "dnsServers", "dnsSearchDomains"];
  const privileges = ["addCapabilities", "dropCapabilities", "devices", "securityOptions"];
  const id = await driver.create({
    ...Object.fromEntries([...lists, ...privileges].map((name) => [name, []])),
    ...{ name: "stray", taskId: "stray", image: "busybox", command: ["sleep", "120"], network: "bridge" },
    ...{ environment: {}, labels: {}, sysctls: {} },
  });
  await driver.start(id);
  return id;
}
