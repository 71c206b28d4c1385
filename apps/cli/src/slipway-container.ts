import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { flagOf, readOptions } from "@slipway/config";
import {
  type SlipwayContainer as Published,
  type RunningSlipway,
  runningSlipway,
  type SlipwayContainerOptions,
} from "@slipway/testing";
import {
  type ContainerRuntimeClient,
  GenericContainer,
  getContainerRuntimeClient,
  getReaper,
  ImageName,
  LABEL_TESTCONTAINERS_SESSION_ID,
  Network,
  Wait,
} from "testcontainers";
import { APPS } from "./apps.ts";

const PORT = 4566;
const LOCAL_IMAGE = "slipway:local";
const REDIS_IMAGE = "redis:7.2.11-alpine";
const INSTANCE_LABEL = "org.testcontainers.slipway";
const INIT_PATH = "/slipway-init";
const START_WITHIN_MS = 120_000;

type Undo = () => Promise<unknown>;

export class SlipwayContainer implements Published {
  private readonly options: SlipwayContainerOptions;

  constructor(options: SlipwayContainerOptions = {}) {
    this.options = options;
  }

  /** If it fails, it leaves nothing behind. */
  async start(): Promise<RunningSlipway> {
    const undos: Undo[] = [];
    try {
      const url = await startAll(this.options, undos);
      return runningSlipway(url, () => undoAll(undos));
    } catch (error) {
      await undoAll(undos).catch(() => {});
      throw error;
    }
  }
}

/** Gives Slipway's address. */
async function startAll(options: SlipwayContainerOptions, undos: Undo[]): Promise<string> {
  const { image = LOCAL_IMAGE, redisImage = REDIS_IMAGE, ...settings } = options;
  // A bad setting is named here, and not in a container's log.
  const { allowMount, init } = readOptions(settings, {}, APPS);
  const client = await getContainerRuntimeClient();
  if (image === LOCAL_IMAGE && !(await client.image.exists(ImageName.fromString(image)))) {
    throw new Error(`No Slipway image is published. In Slipway's repository, run: docker build --tag ${image} .`);
  }

  const network = await new Network().start();
  undos.push(() => network.stop());
  const instanceLabel = `${INSTANCE_LABEL}=${network.getName()}`;
  undos.push(() => removeLabelled(client, instanceLabel));

  // It stays on the default bridge, which no job joins.
  const password = randomBytes(16).toString("hex");
  const redis = await new GenericContainer(redisImage)
    .withCommand(["redis-server", "--save", "", "--requirepass", password])
    .withWaitStrategy(Wait.forLogMessage("Ready to accept connections"))
    .start();
  undos.push(() => redis.stop());

  const { host, remoteSocketPath } = client.info.containerRuntime;
  const isLocal = ["localhost", "127.0.0.1"].includes(host);
  const flags = flagsOf({
    taskNetwork: network.getName(),
    containerEndpoint: `http://slipway:${PORT}`,
    // With the session's label, the reaper removes them if this process is killed.
    containerLabel: [instanceLabel, `${LABEL_TESTCONTAINERS_SESSION_ID}=${(await getReaper(client)).sessionId}`],
    ...settings,
    allowMount,
    init: init && INIT_PATH,
  });
  const slipway = await new ServerContainer(image)
    .publishedOn(isLocal ? "127.0.0.1" : "")
    .withCommand(["start", ...flags])
    .withEnvironment({
      SLIPWAY_REDIS_URL: `redis://:${password}@${redis.getIpAddress(redis.getNetworkNames()[0] ?? "bridge")}:6379`,
      SLIPWAY_ALLOW_HOST: /^[\w.-]+$/.test(host) ? host : "",
    })
    // The socket's group differs from host to host.
    .withUser("0:0")
    .withBindMounts([
      { source: remoteSocketPath, target: "/var/run/docker.sock" },
      // It resolves links in them before a task may mount them.
      ...allowMount.map((folder) => ({ source: folder, target: folder, mode: "ro" as const })),
    ])
    .withCopyContentToContainer(init ? [{ content: await readFile(init), target: INIT_PATH }] : [])
    .withNetwork(network)
    .withNetworkAliases("slipway")
    .withWaitStrategy(Wait.forLogMessage("Slipway is ready"))
    .withStartupTimeout(START_WITHIN_MS)
    .start();
  undos.push(() => slipway.stop());
  return `http://${isLocal ? "127.0.0.1" : host}:${slipway.getMappedPort(PORT)}`;
}

/** Testcontainers publishes a port on every address, and whoever reaches this one can run containers on the host. */
class ServerContainer extends GenericContainer {
  publishedOn(address: string): this {
    this.withExposedPorts(PORT);
    this.hostConfig.PortBindings = { [`${PORT}/tcp`]: [{ HostIp: address, HostPort: "0" }] };
    return this;
  }
}

function flagsOf(settings: object): string[] {
  return Object.entries(settings).flatMap(([name, given]) =>
    [given ?? []].flat().flatMap((value) => {
      if (typeof value === "boolean") return value ? flagOf(name) : [];
      return `${flagOf(name)}=${value}`;
    }),
  );
}

async function removeLabelled({ container: { dockerode } }: ContainerRuntimeClient, label: string): Promise<void> {
  const left = await dockerode.listContainers({ all: true, filters: { label: [label] } });
  await Promise.allSettled(left.map(({ Id }) => dockerode.getContainer(Id).remove({ force: true, v: true })));
  const { Volumes } = await dockerode.listVolumes({ filters: { label: [label] } });
  await Promise.allSettled((Volumes ?? []).map(({ Name }) => dockerode.getVolume(Name).remove()));
}

/** In reverse. A step that fails does not keep the later ones from running. */
async function undoAll(undos: Undo[]): Promise<void> {
  const failures: unknown[] = [];
  for (const undo of undos.toReversed()) await undo().catch((error) => failures.push(error));
  if (failures.length > 0) throw new AggregateError(failures, "Slipway's containers were not all removed.");
}
