import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import type { Redis } from "ioredis";
import { connectTo, readInfo } from "./client.ts";
import { ManagedRedisError, messageOf } from "./errors.ts";
import { folderId, inodeOf } from "./folder.ts";
import { isListening } from "./is-listening.ts";
import { RedisContainer } from "./redis-container.ts";
import { LOG_FILE, SETTINGS, type Server } from "./server.ts";

const DEFAULT_IMAGE = "redis:7.2.11-alpine";
const HOST = "127.0.0.1";
const REDIS_PORT = "6379/tcp";
/** Holds the password, and is there for as long as a container may be. */
const CONFIG_FILE = "container.conf";
const CONFIG_HEADER = /^# (\S+) on port (\d+)\nrequirepass (\w+)\n(?:# in (\S+)\n)?/;
/** Takes the configuration from a variable, so that the password is on no command line. */
const START_WITHOUT_FILE = "exec redis-server - <<END\n$REDIS_CONFIG\nEND";

interface Identity {
  name: string;
  port: number;
  password: string;
}

export const redisImage = () => process.env.SLIPWAY_REDIS_IMAGE || DEFAULT_IMAGE;

const containerName = (folder: string) => `slipway-redis-${folderId(folder)}`;

/**
 * Redis in a container, published on loopback behind a password. It mounts the folder, unless its data is ephemeral:
 * that stays in the container, since an engine in a virtual machine may not see the temporary folder.
 */
export class ContainerServer implements Server {
  readonly url: string;
  private readonly folder: string;
  private readonly identity: Identity;
  private readonly isEphemeral: boolean;
  private readonly container: RedisContainer;
  private hasStarted = false;

  /** The container that was last started on the folder and not removed, dead or alive. */
  static leftIn(folder: string, isEphemeral = false): ContainerServer | undefined {
    const config = readConfig(folder);
    // A copy of a folder must not lead to the original's Redis.
    return config?.name === containerName(folder) ? new ContainerServer(folder, config, isEphemeral) : undefined;
  }

  /** A container's mount follows a folder that is moved, so one may still serve it under the name of the old path. */
  static async removeFromBeforeMove(folder: string): Promise<void> {
    const config = readConfig(folder);
    if (config?.inode !== inodeOf(folder) || config.name === containerName(folder)) return;
    await new ContainerServer(folder, config, false).abandon();
  }

  /** Keeps the address of a dead predecessor if it can, since other processes may still be trying it. */
  static async create(folder: string, isEphemeral: boolean, predecessor?: ContainerServer): Promise<ContainerServer> {
    if (predecessor && !(await predecessor.isPortTaken())) return predecessor;
    const identity = { name: containerName(folder), port: await freePort(), password: randomBytes(24).toString("hex") };
    const server = new ContainerServer(folder, identity, isEphemeral);
    // If the folder was deleted and made again, the old one's container still has the name.
    await server.remove();
    return server;
  }

  private constructor(folder: string, identity: Identity, isEphemeral: boolean) {
    this.folder = folder;
    this.identity = identity;
    this.isEphemeral = isEphemeral;
    this.container = new RedisContainer(identity.name);
    this.url = `redis://:${identity.password}@${HOST}:${identity.port}`;
  }

  connect(): Redis {
    return connectTo({ host: HOST, port: this.identity.port, password: this.identity.password });
  }

  async isRunning(): Promise<boolean> {
    const state = await this.container.state().catch(() => undefined);
    // A container can outlive its engine, or belong to another one than is chosen now.
    if (!state) return this.isPortTaken();
    return state === "running" || this.answers();
  }

  async start(): Promise<void> {
    // A new container would be empty, and must not pass for the one that held the data.
    if (this.isEphemeral && (this.hasStarted || (await this.container.state()) !== "absent")) {
      return this.container.start();
    }
    await this.remove();
    try {
      await this.createContainer();
      await this.container.start();
      this.hasStarted = true;
    } catch (error) {
      await this.remove();
      const hint = this.isEphemeral ? "" : `The engine must be able to mount ${this.folder}. `;
      throw new ManagedRedisError(
        `Redis could not be started in a container of ${redisImage()}; install redis-server to do without. ` +
          `${hint}Docker said: ${messageOf(error).trim()}`,
      );
    }
  }

  async remove(): Promise<void> {
    await this.removeContainer();
    rmSync(join(this.folder, CONFIG_FILE), { force: true });
  }

  async abandon(): Promise<void> {
    // The name may have passed to the Redis of a new folder at the same path, which would refuse our password.
    if ((await this.answers()) || !existsSync(this.folder)) await this.removeContainer();
  }

  private async removeContainer(): Promise<void> {
    await this.container.remove().catch(async (error) => {
      if (!(await this.isRunning())) return;
      throw new ManagedRedisError(`The container ${this.identity.name} could not be removed: ${messageOf(error)}`);
    });
  }

  private isPortTaken(): Promise<boolean> {
    return isListening({ host: HOST, port: this.identity.port });
  }

  private async answers(): Promise<boolean> {
    const client = this.connect();
    const loading = await readInfo(client, "persistence", "loading");
    client.disconnect();
    return loading !== undefined;
  }

  private async createContainer(): Promise<void> {
    const { name, port, password } = this.identity;
    const config = [
      `# ${name} on port ${port}`,
      `requirepass ${password}`,
      `# in ${inodeOf(this.folder)}`,
      ...Object.entries({ ...SETTINGS, logfile: LOG_FILE }).map(([setting, value]) => `${setting} "${value}"`),
    ].join("\n");
    writeFileSync(join(this.folder, CONFIG_FILE), `${config}\n`, { mode: 0o600 });

    // Not the image's own entry point, which would hand the files to a user of its own.
    const command = this.isEphemeral
      ? { Entrypoint: ["sh"], Cmd: ["-c", START_WITHOUT_FILE], Env: [`REDIS_CONFIG=${config}`], User: "0:0" }
      : { Entrypoint: ["redis-server"], Cmd: [CONFIG_FILE], User: await this.container.ownUser() };
    await this.container.create({
      ...command,
      Image: redisImage(),
      WorkingDir: "/data",
      ExposedPorts: { [REDIS_PORT]: {} },
      HostConfig: {
        PortBindings: { [REDIS_PORT]: [{ HostIp: HOST, HostPort: String(port) }] },
        Mounts: this.isEphemeral ? [] : [{ Type: "bind", Source: this.folder, Target: "/data" }],
      },
    });
  }
}

function readConfig(folder: string): (Identity & { inode: string | undefined }) | undefined {
  const path = join(folder, CONFIG_FILE);
  if (!existsSync(path)) return undefined;
  const [, name, port, password, inode] = CONFIG_HEADER.exec(readFileSync(path, "utf8")) ?? [];
  return name && password ? { name, port: Number(port), password, inode } : undefined;
}

/** Chosen here, because a port that Docker picks changes with each start. */
async function freePort(): Promise<number> {
  const server = createServer().listen(0, HOST);
  await once(server, "listening");
  const address = server.address();
  server.close();
  if (!address || typeof address === "string") throw new ManagedRedisError("There is no free port for Redis.");
  return address.port;
}
