import { text } from "node:stream/consumers";
import type { EngineEndpoint } from "@slipway/docker-config";
import type Docker from "dockerode";
import { messageOf } from "./errors.ts";

const CALL_TIMEOUT_MS = 20_000;
const PULL_TIMEOUT_MS = 600_000;

/** Loaded on demand, since most starts find a redis-server and dockerode is slow to import. */
const dockerConfig = () => import("@slipway/docker-config");

const within = (timeoutMs = CALL_TIMEOUT_MS) => ({ abortSignal: AbortSignal.timeout(timeoutMs) });

/** Why the engine that jobs use cannot run Redis, if it cannot. */
export async function engineObstacle(): Promise<string | undefined> {
  try {
    const engine = (await dockerConfig()).findEngine();
    if (!engine.isLocal) return "The Docker engine is on another machine.";
    await engine.client().listContainers({ limit: 1, ...within() });
    return undefined;
  } catch (error) {
    return `No Docker engine answers: ${messageOf(error)}.`;
  }
}

/** One container, by name, on the engine that jobs use. Each method throws if that engine does not answer. */
export class RedisContainer {
  readonly name: string;
  private engine: EngineEndpoint | undefined;

  constructor(name: string) {
    this.name = name;
  }

  async state(): Promise<"running" | "stopped" | "absent"> {
    const inspection = await (await this.handle()).inspect(within()).catch(unlessStatus(404));
    if (!inspection) return "absent";
    return inspection.State.Running ? "running" : "stopped";
  }

  /** Pulls the image if the engine lacks it. */
  async create(body: Docker.ContainerCreateOptions & { Image: string }): Promise<void> {
    const docker = await this.docker();
    // Given as one object, the body would be copied into the URL, which the engine logs.
    const request = { _query: { name: this.name }, _body: body };
    const create = () => docker.createContainer({ ...request, ...within() });
    if (await create().catch(unlessStatus(404))) return;
    await pull(docker, body.Image);
    await create();
  }

  async start(): Promise<void> {
    await (await this.handle()).start(within()).catch(unlessStatus(304));
  }

  async remove(): Promise<void> {
    await (await this.handle()).remove({ force: true, v: true, ...within() }).catch(unlessStatus(404));
  }

  /** The user as whom a container's files are this user's. Under a rootless engine that is root. */
  async ownUser(): Promise<string> {
    const { SecurityOptions = [] } = await (await this.docker()).info();
    return String(SecurityOptions).includes("rootless") ? "0:0" : `${process.getuid?.()}:${process.getgid?.()}`;
  }

  private async handle(): Promise<Docker.Container> {
    return (await this.docker()).getContainer(this.name);
  }

  private async docker(): Promise<Docker> {
    this.engine ??= (await dockerConfig()).findEngine();
    return this.engine.client();
  }
}

async function pull(docker: Docker, image: string): Promise<void> {
  const authconfig = await (await dockerConfig()).registryAuthFor(image);
  const progress = await text(await docker.pull(image, { authconfig, ...within(PULL_TIMEOUT_MS) }));
  // A pull that fails midway has already answered 200, and says so in its last line.
  const { errorDetail } = JSON.parse(progress.trim().split("\n").at(-1) || "{}");
  if (errorDetail) throw new Error(errorDetail.message);
}

const unlessStatus = (status: number) => (error: unknown) => {
  if (error instanceof Error && "statusCode" in error && error.statusCode === status) return undefined;
  throw error;
};
