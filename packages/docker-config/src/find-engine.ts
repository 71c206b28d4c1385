import { existsSync } from "node:fs";
import { Agent } from "node:https";
import { homedir } from "node:os";
import { join } from "node:path";
import Docker from "dockerode";
import { type Context, currentContextName, readContext } from "./contexts.ts";

const DEFAULT_SOCKET = "/var/run/docker.sock";
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
/** dockerode takes from the variables whatever it is not given, and these belong to the default context alone. */
const UNSET = { host: undefined, ca: undefined, cert: undefined, key: undefined };

export interface EngineEndpoint {
  /** Whether a port that the engine publishes on its loopback is on this machine's. */
  isLocal: boolean;
  client(): Docker;
}

/**
 * The engine that the `docker` command would use now. Keep the result: if `docker context use` could move a running
 * Slipway, its containers would all seem gone. Throws if the choice names no engine. It does not contact the engine.
 */
export function findEngine(): EngineEndpoint {
  const context = readContext(currentContextName());
  const { host = "" } = context;
  if (host === "" || host === "unix://") return atSocket(defaultSocket);
  if (host.startsWith("unix://")) return atSocket(() => host.slice("unix://".length));
  return overNetwork(host.includes("://") ? host : `tcp://${host}`, context);
}

function atSocket(socketPath: () => string): EngineEndpoint {
  return { isLocal: true, client: () => new Docker({ ...UNSET, protocol: "http", socketPath: socketPath() }) };
}

/** Docker Desktop may have only a socket of its own, and it may appear after Slipway has started. */
function defaultSocket(): string {
  return [DEFAULT_SOCKET, join(homedir(), ".docker", "run", "docker.sock")].find(existsSync) ?? DEFAULT_SOCKET;
}

function overNetwork(address: string, { source, tls }: Context): EngineEndpoint {
  const url = URL.parse(address);
  if (!url?.hostname || !["tcp:", "ssh:"].includes(url.protocol)) {
    throw new Error(`${source} must give an address such as unix:///path, tcp://host:port or ssh://user@host.`);
  }
  const { hostname, port, username } = url;
  if (url.protocol === "ssh:") {
    const sshOptions = { agent: process.env.SSH_AUTH_SOCK };
    const docker = new Docker({ ...UNSET, protocol: "ssh", host: hostname, port: port || 22, username, sshOptions });
    return { isLocal: false, client: () => docker };
  }
  const protocol = tls ? "https" : "http";
  // The client has no option of its own to skip verification.
  const agent = tls && new Agent({ ...tls, keepAlive: true });
  const options = { ...UNSET, host: `${protocol}://${hostname}`, port: port || (tls ? 2376 : 2375), agent };
  const docker = new Docker({ ...options, protocol });
  return { isLocal: LOOPBACK.test(hostname), client: () => docker };
}
