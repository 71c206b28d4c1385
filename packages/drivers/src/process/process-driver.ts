import { spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { constants, watch } from "node:fs";
import { access, mkdir, readdir, readlink, rm, symlink, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import {
  ContainerError,
  type ContainerSpec,
  type ContainerState,
  type ContainerSummary,
  type Driver,
  type OutputFrame,
  type OutputOptions,
  type OutputWait,
  type RuntimeInfo,
  RuntimeUnavailableError,
  type UnusedResource,
} from "../driver.ts";
import type { RuntimeOptions } from "../runtime-options.ts";
import { hasCode, ifPresent, rethrowAsUnavailable } from "../system-errors.ts";
import { ContainerFolder } from "./container-folder.ts";
import { awaitOutput, readOutput } from "./output-reader.ts";
import { processAccess } from "./process-access.ts";
import { processRefusal } from "./process-refusal.ts";

const SHIM_PATH = fileURLToPath(new URL("./process-shim.mjs", import.meta.url));
const START_TIMEOUT_MS = 60_000;
const CONTAINER_ID = /^[0-9a-f]{32}$/;

/** Runs commands on the host. A container is a folder named by its id, and a link that leads there from its name. */
export class ProcessDriver implements Driver {
  readonly name = "process";
  readonly access = processAccess((id) => this.#folder(id));
  readonly #root: string;
  readonly #maxLogBytes: number;

  constructor({ dataDir, storeId, maxLogBytes }: RuntimeOptions) {
    this.#root = resolve(dataDir, "processes", storeId);
    this.#maxLogBytes = maxLogBytes;
  }

  async probe(): Promise<RuntimeInfo> {
    if (process.platform !== "linux" && process.platform !== "darwin") {
      throw new RuntimeUnavailableError("The process runtime needs Linux or macOS.");
    }
    await this.#makeRoot();
    await this.#ignoreInGit();
    await Promise.all([access(this.#root, constants.W_OK), access(SHIM_PATH)]).catch(rethrowAsUnavailable);
    return { description: "host processes with no isolation; images and memory, CPU and other limits are ignored" };
  }

  refusal(spec: ContainerSpec): string | undefined {
    return processRefusal(spec);
  }

  /** Commands come from the host, so every image is there and none is fetched. */
  async findImage(): Promise<{ digest?: string }> {
    return {};
  }

  async pull(): Promise<void> {}

  async create(spec: ContainerSpec): Promise<string> {
    const refusal = processRefusal(spec);
    if (refusal) throw new ContainerError(refusal);
    return this.#create(spec).catch(rethrowAsUnavailable);
  }

  async start(id: string): Promise<void> {
    const folder = this.#folder(id);
    if (folder && (await this.inspect(id)).status === "created") await runShim(folder).catch(rethrowAsUnavailable);
    const state = await this.inspect(id);
    if (state.status === "failed") throw new ContainerError(state.reason);
    if (state.status === "created") throw new RuntimeUnavailableError(`${SHIM_PATH} did not start the command.`);
  }

  async restart(): Promise<void> {
    throw new ContainerError("The process runtime runs a command only once.");
  }

  async inspect(id: string): Promise<ContainerState> {
    return (await this.#folder(id)?.state().catch(rethrowAsUnavailable)) ?? { status: "gone" };
  }

  async signal(id: string, signal: "stop" | "kill"): Promise<void> {
    await this.#folder(id)?.signal(signal).catch(rethrowAsUnavailable);
  }

  async *readOutput(id: string, options: OutputOptions): AsyncGenerator<OutputFrame[]> {
    const folder = this.#folder(id);
    try {
      if (folder) yield* readOutput(folder, options);
    } catch (error) {
      rethrowAsUnavailable(error);
    }
  }

  async awaitOutput(id: string, wait: OutputWait): Promise<void> {
    const folder = this.#folder(id);
    if (folder) await awaitOutput(folder, wait).catch(rethrowAsUnavailable);
  }

  async remove(id: string): Promise<void> {
    const folder = this.#folder(id);
    if (folder) await this.#remove(folder).catch(rethrowAsUnavailable);
  }

  async release(taskId: string): Promise<void> {
    for (const container of await this.list()) if (container.taskId === taskId) await this.remove(container.id);
  }

  /** Processes have no networks or volumes. */
  async listUnused(): Promise<UnusedResource[]> {
    return [];
  }

  async removeUnused(): Promise<boolean> {
    return false;
  }

  async list(): Promise<ContainerSummary[]> {
    const summaries: ContainerSummary[] = [];
    for (const id of (await ifPresent(readdir(this.#root)).catch(rethrowAsUnavailable)) ?? []) {
      const description = await this.#folder(id)?.describe().catch(rethrowAsUnavailable);
      if (!description) continue;
      const { status } = await this.inspect(id);
      if (status !== "gone") summaries.push({ id, taskId: description.taskId, running: status === "running" });
    }
    return summaries;
  }

  /** Whoever records an outcome or a change of health touches the container's folder, so one watch on the parent serves for all. */
  async watch(onChange: (taskId: string) => void, signal: AbortSignal): Promise<{ ended: Promise<void> }> {
    await this.#makeRoot();
    if (signal.aborted) return { ended: Promise.resolve() };
    const report = async (id: string | null) => {
      const folder = this.#folder(id ?? "");
      const description = ((await folder?.hasEnded()) || (await folder?.health())) && (await folder?.describe());
      if (description && !signal.aborted) onChange(description.taskId);
    };
    try {
      // An event that cannot be read is one that was missed, which the caller allows for.
      const watcher = watch(this.#root, { signal }, (_event, id) => report(id).catch(() => undefined));
      return { ended: new Promise((end) => watcher.on("close", end).on("error", () => end())) };
    } catch (error) {
      rethrowAsUnavailable(error);
    }
  }

  async #create(spec: ContainerSpec): Promise<string> {
    const nameLink = this.#nameLink(spec.name);
    const existingId = await ifPresent(readlink(nameLink));
    if (existingId) {
      if (await this.#folder(existingId)?.describe()) return existingId;
      // A power cut or a user took the folder and left the link.
      await rm(nameLink, { force: true });
    }
    // A new id each time, so that the id of a container that ran never leads to one that can be started.
    const id = randomBytes(16).toString("hex");
    const folder = new ContainerFolder(join(this.#root, id));
    await folder.create(spec, this.#maxLogBytes);
    try {
      await symlink(id, nameLink);
      return id;
    } catch (error) {
      await folder.delete();
      if (hasCode(error, "EEXIST")) return this.#create(spec);
      throw error;
    }
  }

  async #remove(folder: ContainerFolder): Promise<void> {
    await folder.end();
    const description = await folder.describe();
    if (description) {
      const nameLink = this.#nameLink(description.name);
      if ((await ifPresent(readlink(nameLink))) === basename(folder.path)) await rm(nameLink, { force: true });
    }
    await folder.delete();
  }

  async #makeRoot(): Promise<void> {
    await mkdir(this.#root, { recursive: true, mode: 0o700 }).catch(rethrowAsUnavailable);
  }

  /** A container's folder holds its secrets. Only stores' folders are named, in case the user has files beside them. */
  async #ignoreInGit(): Promise<void> {
    const patterns = `/.gitignore\n/${"[0-9a-f]".repeat(basename(this.#root).length)}/\n`;
    await writeFile(join(this.#root, "..", ".gitignore"), patterns, { flag: "wx" }).catch((error) => {
      if (!hasCode(error, "EEXIST")) rethrowAsUnavailable(error);
    });
  }

  #folder(id: string): ContainerFolder | undefined {
    return CONTAINER_ID.test(id) ? new ContainerFolder(join(this.#root, id)) : undefined;
  }

  /** Hashed, since a name may be too long for a file, or differ from another only in case. */
  #nameLink(name: string): string {
    return join(this.#root, `name-${createHash("sha256").update(name).digest("hex")}`);
  }
}

/** Resolves when the shim has started the command, failed to, or lost the claim to another. */
async function runShim(folder: ContainerFolder): Promise<void> {
  const shim = spawn(process.execPath, [SHIM_PATH, folder.path], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  shim.unref();
  // A look records the loss of a shim that died. If it fails, the next inspect or list does the same.
  shim.on("exit", (code) => code === 0 || folder.state().catch(() => undefined));
  await once(shim, "spawn");
  const pipe = shim.stdio[3];
  const timer = setTimeout(() => pipe?.destroy(), START_TIMEOUT_MS);
  if (pipe) await once(pipe, "close").finally(() => clearTimeout(timer));
}
