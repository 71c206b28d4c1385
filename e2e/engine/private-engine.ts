import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram, run } from "./programs.ts";

export const ENGINE_PACKAGES = {
  dockerd: "docker.io",
  iptables: "iptables",
  ip: "iproute2",
  nsenter: "util-linux",
  busybox: "busybox-static",
};
const START_WITHIN_MS = 60_000;
const STOP_WITHIN_MS = 30_000;

export const engineAnswers = (env: NodeJS.ProcessEnv = {}) =>
  run("docker", ["version"], env).then(Boolean, () => false);

/** Why this machine cannot run a private engine, if it cannot. */
export function privateEngineObstacle(): string | undefined {
  if (process.platform !== "linux" || process.getuid?.() !== 0) return "a private one needs root on Linux";
  const missing = Object.keys(ENGINE_PACKAGES).filter((program) => !findProgram(program));
  return missing.length > 0 ? `a private one needs ${missing.join(", ")}` : undefined;
}

/** A Docker engine in a network namespace of its own, so that its bridge and firewall rules touch nothing else. */
export class PrivateEngine {
  // Not the usual temporary folder: a socket's path must be short.
  readonly #folder = mkdtempSync("/tmp/slipway-engine-");
  readonly #namespace = basename(this.#folder);
  readonly host = `unix://${this.#folder}/docker.sock`;
  /** Put before a command, this runs it where the engine's published ports are. `ip netns exec` would hide the cgroups. */
  readonly enter = ["nsenter", `--net=/var/run/netns/${this.#namespace}`] as const;
  #daemon: { process: ChildProcess; exited: Promise<unknown> } | undefined;

  static async create(): Promise<PrivateEngine> {
    const engine = new PrivateEngine();
    try {
      await run("ip", ["netns", "add", engine.#namespace]);
      await run("ip", ["-n", engine.#namespace, "link", "set", "lo", "up"]);
      await engine.start();
      return engine;
    } catch (error) {
      await engine[Symbol.asyncDispose]();
      throw error;
    }
  }

  docker(...args: string[]): Promise<string> {
    return run("docker", args, { DOCKER_HOST: this.host });
  }

  /** Starts the daemon, also after `stop`. */
  async start(): Promise<void> {
    const at = (name: string) => join(this.#folder, name);
    // An empty file keeps the machine's own daemon settings out.
    writeFileSync(at("daemon.json"), "{}");
    const [program, ...args] = [
      ...this.enter,
      findProgram("dockerd") ?? "dockerd",
      ...["--host", this.host, "--config-file", at("daemon.json"), "--pidfile", at("dockerd.pid")],
      ...["--data-root", at("data"), "--exec-root", at("exec")],
    ];
    const log = openSync(at("log"), "a");
    // In its own process group, so that Ctrl-C leaves it to the clean-up.
    const child = spawn(program, args, { stdio: ["ignore", log, log], detached: true });
    this.#daemon = { process: child, exited: once(child, "exit") };
    for (const deadline = Date.now() + START_WITHIN_MS; !(await engineAnswers({ DOCKER_HOST: this.host })); ) {
      if (child.exitCode !== null || Date.now() > deadline) {
        throw new Error(`The private Docker engine did not start:\n${readFileSync(at("log"), "utf8").slice(-2000)}`);
      }
      await sleep(100);
    }
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    const daemon = this.#daemon;
    if (!daemon) return;
    this.#daemon = undefined;
    const timer = setTimeout(() => daemon.process.kill("SIGKILL"), STOP_WITHIN_MS);
    daemon.process.kill(signal);
    await daemon.exited;
    clearTimeout(timer);
    // Its containerd dies with it, but until that is reaped the next daemon would take it for alive.
    rmSync(join(this.#folder, "exec/containerd/containerd.pid"), { force: true });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#removeContainers().catch((error: Error) => console.error(error.message));
    await this.stop();
    const mountPoints = readFileSync("/proc/mounts", "utf8")
      .split("\n")
      .map((line) => line.split(" ")[1] ?? "");
    for (const path of mountPoints.filter((each) => each.startsWith(`${this.#folder}/`)).reverse()) {
      await run("umount", ["--lazy", path]).catch(() => undefined);
    }
    await run("ip", ["netns", "delete", this.#namespace]).catch(() => undefined);
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
  }

  async #removeContainers(): Promise<void> {
    // Containers outlive a killed daemon, and only a daemon can remove them.
    if (this.#daemon?.process.exitCode !== null) await this.stop().then(() => this.start());
    const ids = await this.docker("ps", "--all", "--quiet");
    if (ids) await this.docker("rm", "--force", ...ids.split("\n"));
  }
}
