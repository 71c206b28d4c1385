import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { link, mkdir, readFile, rm, utimes, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { z } from "zod";
import { type ContainerSpec, type ContainerState, type Health, RuntimeUnavailableError } from "../driver.ts";
import { hasCode, ifPresent } from "../system-errors.ts";
import { isAlive, killByHome, killGroup, ProcessHandle, terminate } from "./host-processes.ts";

const SETTLE_TIMEOUT_MS = 30_000;
const SETTLE_POLL_MS = 10;

/** `container.json`, less the fields that only the shim reads. The container exists for as long as it does. */
const Description = z.object({
  name: z.string(),
  taskId: z.string(),
  ports: z.array(z.object({ containerPort: z.number(), hostPort: z.number(), protocol: z.enum(["tcp", "udp"]) })),
});

const Surroundings = z.object({ environment: z.custom<Record<string, string>>(), cwd: z.string() });

/** `claim.json`: made by the one shim that may run the command, or by a removal so that none ever does. */
const Claim = z.union([z.object({ shim: ProcessHandle, startedAtMs: z.number() }), z.literal("removed")]);

/** `outcome.json`: made by the shim after the last of the output, or for a shim that died. */
const Outcome = z.discriminatedUnion("status", [
  z.object({ status: z.literal("failed"), reason: z.string() }),
  z.object({ status: z.literal("exited"), exitCode: z.number(), finishedAtMs: z.number() }),
  z.object({ status: z.literal("lost") }),
]);

/** `health.json`: replaced by the shim whenever the health check's verdict changes. */
const Verdict = z.enum(["HEALTHY", "UNHEALTHY"]);

/** All that is known of one container. Each record appears whole and has one writer, so no lock is needed. */
export class ContainerFolder {
  readonly path: string;
  readonly #home: string;

  constructor(path: string) {
    this.path = path;
    this.#home = join(path, "home");
  }

  async create(spec: ContainerSpec, maxLogBytes: number): Promise<void> {
    await mkdir(this.#home, { recursive: true, mode: 0o700 });
    await this.#publish("container.json", {
      name: spec.name,
      taskId: spec.taskId,
      ports: spec.ports.map((port) => ({ ...port, hostPort: port.containerPort })),
      argv: [...(spec.entryPoint ?? []), ...(spec.command ?? [])],
      environment: {
        PATH: process.env.PATH,
        ...homeVariables(spec.environment.HOME ?? this.#home),
        ...spec.environment,
      },
      // The spec means a folder of the image, never the host's folder of that name.
      cwd: join(this.#home, posix.resolve("/", spec.workingDirectory ?? "/")),
      healthCheck: spec.healthCheck,
      maxLogBytes,
    });
  }

  describe(): Promise<z.infer<typeof Description> | undefined> {
    return this.#read("container.json", Description);
  }

  surroundings(): Promise<z.infer<typeof Surroundings> | undefined> {
    return this.#read("container.json", Surroundings);
  }

  async hasEnded(): Promise<boolean> {
    return (await this.#read("outcome.json", Outcome)) !== undefined;
  }

  health(): Promise<Health | undefined> {
    return this.#read("health.json", Verdict);
  }

  /** Waits out the moment between a claim and the command's start, when no state would be true. */
  state(): Promise<ContainerState> {
    return this.#settle("start", () => this.#look());
  }

  async signal(signal: "stop" | "kill"): Promise<void> {
    if ((await this.state()).status !== "running") return;
    const command = await this.#read("command.json", ProcessHandle);
    if (command) await (signal === "stop" ? terminate(command) : killGroup(command));
  }

  /** Afterwards the command does not run, and never will. */
  async end(): Promise<void> {
    if ((await this.state()).status === "created") await this.#publish("claim.json", "removed");
    await this.signal("kill");
    await this.#settle("end", async () => ((await this.state()).status === "running" ? undefined : true));
  }

  /** The bulk goes first, so that a deletion which is cut short is still listed and can be repeated. */
  async delete(): Promise<void> {
    const everything = { recursive: true, force: true, maxRetries: 3 };
    await rm(this.#home, everything).catch(async () => {
      // Commands leave read-only folders behind, as Go's module cache does.
      await promisify(execFile)("chmod", ["-R", "u+rwx", this.#home]).catch(() => undefined);
      await rm(this.#home, everything);
    });
    await rm(join(this.path, "container.json"), { force: true });
    await rm(this.path, everything);
  }

  async #look(): Promise<ContainerState | undefined> {
    const claim = await this.#read("claim.json", Claim);
    // Read second, or a deletion in progress could pass for a container that was never claimed.
    const description = await this.describe();
    if (!description) return { status: "gone" };
    if (!claim) return { status: "created" };
    if (claim === "removed") return { status: "failed", reason: "the container was removed before it started" };

    const { shim, startedAtMs } = claim;
    const outcome = await this.#read("outcome.json", Outcome);
    if (outcome?.status === "failed") return outcome;
    if (outcome?.status === "exited") return { ...outcome, startedAtMs, outOfMemory: false };
    if (outcome) return { ...outcome, startedAtMs };
    if (await isAlive(shim)) {
      const command = await this.#read("command.json", ProcessHandle);
      const { ports } = description;
      return command && { status: "running", startedAtMs, ports, address: "127.0.0.1", health: await this.health() };
    }
    // The shim may have recorded an outcome just before it went.
    if (!(await this.hasEnded())) await this.#recordLoss();
    return this.#look();
  }

  async #recordLoss(): Promise<void> {
    // This record is not synced, so a power cut may have spoilt it. The command is then dead anyway.
    const command = await this.#read("command.json", ProcessHandle).catch((error) => {
      if (!(error instanceof SyntaxError)) throw error;
    });
    if (command) await killGroup(command);
    await killByHome(this.#home);
    await this.#publish("outcome.json", { status: "lost" });
    // Wakes whoever watches the parent folder.
    await ifPresent(utimes(this.path, new Date(), new Date()));
  }

  async #settle<T>(event: string, look: () => Promise<T | undefined>): Promise<T> {
    for (let waitedMs = 0; waitedMs < SETTLE_TIMEOUT_MS; waitedMs += SETTLE_POLL_MS) {
      const found = await look();
      if (found !== undefined) return found;
      await sleep(SETTLE_POLL_MS);
    }
    throw new RuntimeUnavailableError(`The process in ${this.path} did not ${event} in time.`);
  }

  async #read<T>(name: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const text = await ifPresent(readFile(join(this.path, name), "utf8"));
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  }

  /** Does nothing if the record exists or the folder does not. */
  async #publish(name: string, value: unknown): Promise<void> {
    const draft = join(this.path, `${name}.${randomUUID()}`);
    try {
      await writeFile(draft, JSON.stringify(value), { mode: 0o600, flush: true });
      await link(draft, join(this.path, name));
    } catch (error) {
      if (!hasCode(error, "EEXIST", "ENOENT")) throw error;
    } finally {
      await rm(draft, { force: true });
    }
  }
}

/** Java's SDK ignores `HOME` when it looks for `~/.aws`, and would find the user's real credentials. */
function homeVariables(home: string): Record<string, string> {
  return {
    HOME: home,
    AWS_CONFIG_FILE: join(home, ".aws", "config"),
    AWS_SHARED_CREDENTIALS_FILE: join(home, ".aws", "credentials"),
  };
}
