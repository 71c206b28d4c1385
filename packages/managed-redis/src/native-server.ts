import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, existsSync, fstatSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Redis } from "ioredis";
import { connectTo } from "./client.ts";
import { hasCode, ManagedRedisError } from "./errors.ts";
import { socketFolder } from "./folder.ts";
import { findPrograms, run } from "./programs.ts";
import { logPathOf, SETTINGS, type Server } from "./server.ts";
import { OLDEST_VERSION, oldestVersionFor } from "./snapshots.ts";
import { waitUntil } from "./wait.ts";

const SOCKET = "redis.sock";
const PID_FILE = "redis.pid";
/**
 * A named pipe whose reading end Redis inherits and never touches. It has a reader from the fork to the exit, so it
 * tells of a server that is not listening yet or any more, and neither a zombie nor a reused pid can mislead it.
 */
const LIFELINE = "redis.alive";
const KILL_TIMEOUT_MS = 30_000;

/** Redis as a process of this machine, on a Unix socket. */
export class NativeServer implements Server {
  readonly url: string;
  private readonly folder: string;
  private program: string | undefined;
  private child: ChildProcess | undefined;

  constructor(folder: string, program?: string) {
    this.folder = folder;
    this.program = program;
    this.url = join(socketFolder(folder), SOCKET);
  }

  connect(): Redis {
    return connectTo({ path: join(socketFolder(this.folder), SOCKET) });
  }

  async isRunning(): Promise<boolean> {
    return this.child !== undefined || isNativeRunning(this.folder);
  }

  async start(): Promise<void> {
    if (!this.program || !existsSync(this.program)) this.program = await findRedisProgram(this.folder);
    if (!this.program) throw new ManagedRedisError("There is no redis-server or valkey-server on PATH.");
    await this.remove();

    const lifelinePath = join(this.folder, LIFELINE);
    const made = await run(findPrograms("mkfifo")[0] ?? "/usr/bin/mkfifo", ["-m", "600", lifelinePath]);
    if (!made.ok) throw new Error(made.complaint);

    // Paths are relative, so that the folder's own name never meets Redis's parser or a socket's length limit.
    const settings = { ...SETTINGS, port: "0", unixsocket: SOCKET, unixsocketperm: "600", pidfile: PID_FILE };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    const lifeline = openSync(lifelinePath, constants.O_RDONLY | constants.O_NONBLOCK);
    let log: number | undefined;
    try {
      log = openSync(logPathOf(this.folder), "a", 0o600);
      const child = spawn(this.program, args, {
        cwd: this.folder,
        detached: true,
        stdio: ["ignore", log, log, lifeline],
        // Redis exits if the user's locale is not installed.
        env: { ...process.env, LC_ALL: "C" },
      });
      await once(child, "spawn");
      this.child = child;
      child.once("exit", () => {
        this.child = undefined;
      });
      child.unref();
    } finally {
      closeSync(lifeline);
      if (log !== undefined) closeSync(log);
    }
  }

  async remove(): Promise<void> {
    const pid = this.child?.pid ?? nativePid(this.folder);
    if (pid) killGroup(pid);
    if (!(await waitUntil(async () => !(await this.isRunning()), KILL_TIMEOUT_MS))) {
      throw new ManagedRedisError(`The Redis in ${this.folder} could not be stopped.`);
    }
    for (const name of [SOCKET, PID_FILE, LIFELINE]) rmSync(join(this.folder, name), { force: true });
  }

  async abandon(): Promise<void> {
    if (this.child?.pid) killGroup(this.child.pid);
    await waitUntil(() => !this.child, KILL_TIMEOUT_MS);
  }
}

export function isNativeRunning(folder: string): boolean {
  let pipe: number;
  try {
    pipe = openSync(join(folder, LIFELINE), constants.O_WRONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (hasCode(error, "ENXIO", "ENOENT")) return false;
    throw error;
  }
  // A copy of the folder may have a plain file in its place.
  const isPipe = fstatSync(pipe).isFIFO();
  closeSync(pipe);
  return isPipe;
}

export function nativePid(folder: string): number | undefined {
  if (!isNativeRunning(folder)) return undefined;
  try {
    const pid = Number(readFileSync(join(folder, PID_FILE), "utf8"));
    return pid > 1 ? pid : undefined;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

/** The whole group, because Redis forks to rewrite its append-only file. */
export function killGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch (error) {
    // macOS says EPERM of a group that has only zombies left.
    if (!hasCode(error, "ESRCH", "EPERM")) throw error;
  }
}

/** One that can read the folder's data, if a folder is given. */
export async function findRedisProgram(folder?: string): Promise<string | undefined> {
  const oldest = folder ? oldestVersionFor(folder) : OLDEST_VERSION;
  for (const program of ["redis-server", "valkey-server"].flatMap(findPrograms)) {
    const version = /\bv=(\d+\.\d+)/.exec((await run(program, ["--version"])).stdout)?.[1];
    if (version && version.localeCompare(oldest, "en", { numeric: true }) >= 0) return program;
  }
  return undefined;
}
