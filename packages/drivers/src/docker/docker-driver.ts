import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { z } from "zod";
import {
  type ChangeListener,
  ContainerError,
  type ContainerSpec,
  type ContainerState,
  type ContainerSummary,
  type Driver,
  type Forwarder,
  ImageAbsentError,
  type OutputFrame,
  type OutputOptions,
  type PullOptions,
  type RuntimeInfo,
  type Sandbox,
  type UnusedResource,
} from "../driver.ts";
import type { DriverOptions } from "../driver-options.ts";
import { messageOf, readBody, readMessages, unavailable } from "./connection.ts";
import { Inspection, isLive, Labels, sandboxIdOf, toContainerState } from "./container-state.ts";
import { dockerRefusal, toCreateRequest } from "./create-request.ts";
import { dockerAccess } from "./docker-access.ts";
import { Engine, refusedBy } from "./engine.ts";
import { endedByRecovery } from "./engine-crash.ts";
import { readLogs } from "./log-reader.ts";
import { containerName, NETWORK_LABEL, STORE_LABEL, sandboxName, sharedVolumeName, TASK_LABEL } from "./naming.ts";
import type { NetworkPlace } from "./network-request.ts";
import { findImage, pullImage } from "./pull-image.ts";
import { toForwarderRequest, toSandboxRequest } from "./sandbox.ts";
import { importSandboxImage } from "./sandbox-image.ts";
import { StoreResources } from "./store-resources.ts";

const PING_TIMEOUT_MS = 5_000;
const CONFLICT_PAUSE_MS = 100;
const CONFLICT_TRIES = 200;
/** The engine would take anything shorter for a name or a prefix. */
const CONTAINER_ID = /^[0-9a-f]{64}$/;

const Created = z.object({ Id: z.string() });
const Containers = z.array(z.object({ Id: z.string(), State: z.string(), Labels }));
const ContainerEvent = z.object({
  Action: z.string(),
  Actor: z.object({ ID: z.string().optional(), Attributes: Labels }),
});
/** SIGHUP, SIGUSR1 and SIGUSR2, by which programs are told to reload or report rather than to end. */
const HARMLESS_SIGNALS = ["1", "10", "12"];

export class DockerDriver implements Driver {
  readonly name = "docker";
  readonly access: Driver["access"];
  readonly #engine = new Engine();
  readonly #storeId: string;
  readonly #maxLogBytes: number;
  readonly #labels: Record<string, string>;
  readonly #place: NetworkPlace;
  readonly #resources: StoreResources;
  #sandboxImport: Promise<void> | undefined;
  /** Refusals to start that the engine did not record. After a restart the start is simply refused again. */
  readonly #startFailures = new Map<string, string>();

  constructor({ storeId, maxLogBytes, taskNetwork, containerLabel = [] }: DriverOptions) {
    this.#labels = Object.fromEntries(containerLabel.map((label) => label.split(/=(.*)/s, 2)));
    this.access = dockerAccess(this.#engine, taskNetwork);
    this.#storeId = storeId;
    this.#maxLogBytes = maxLogBytes;
    this.#place = { storeId, taskNetwork };
    this.#resources = new StoreResources(this.#engine, storeId);
  }

  async probe(): Promise<RuntimeInfo> {
    const ping = await this.#engine.call({ method: "GET", path: "/_ping", timeoutMs: PING_TIMEOUT_MS });
    if (ping.status !== 200) throw unavailable(messageOf(ping));
    const { product, version, apiMinor, limitsMemory, limitsSwap } = await this.#engine.facts();
    const description = `${product} ${version} (API 1.${apiMinor})`;
    if (limitsMemory && limitsSwap) return { description };
    return { description: `${description}; ${limitsMemory ? "swap" : "memory"} limits are not enforced` };
  }

  refusal(spec: ContainerSpec): string | undefined {
    return dockerRefusal(spec);
  }

  findImage(image: string): Promise<{ digest: string } | undefined> {
    return findImage(this.#engine, image);
  }

  pull(image: string, signal: AbortSignal, options: PullOptions = {}): Promise<void> {
    return pullImage(this.#engine, image, signal, options);
  }

  async create(spec: ContainerSpec): Promise<string> {
    const refusal = dockerRefusal(spec);
    if (refusal) throw new ContainerError(refusal);
    await this.#requireVolumes(spec);
    const { logDriver } = await this.#engine.facts();
    const sandboxId = spec.sandbox && (await this.#runSandbox(spec, spec.sandbox));
    const body = toCreateRequest(spec, { ...this.#place, maxLogBytes: this.#maxLogBytes, logDriver, sandboxId });
    return this.#createNamed(containerName(this.#storeId, spec.name), body);
  }

  async #requireVolumes({ mounts }: ContainerSpec): Promise<void> {
    for (const mount of mounts) {
      if (mount.kind !== "shared" || !mount.mustExist) continue;
      const name = sharedVolumeName(this.#storeId, mount.name);
      const { status } = await this.#engine.call({ method: "GET", path: `/volumes/${encodeURIComponent(name)}` });
      if (status === 404)
        throw new ContainerError(`the volume ${name} does not exist; create it, or set autoprovision`);
    }
  }

  /** It runs before any container joins it, so one that could not start can still be replaced. */
  async #runSandbox(spec: ContainerSpec, sandbox: Sandbox): Promise<string> {
    const name = sandboxName(this.#storeId, spec.taskId);
    const run = (ports: ContainerSpec["ports"]) =>
      this.#runOwn(name, toSandboxRequest(spec, sandbox, ports, this.#place));
    const ports = sandbox.network?.ports ?? [];
    return run(ports).catch((error) => {
      if (!(error instanceof ContainerError)) throw error;
      return run(ports.map((port) => ({ ...port, hostPort: 0 })));
    });
  }

  async setForwarder(name: string, forwarder: Forwarder | undefined): Promise<void> {
    const fullName = containerName(this.#storeId, name);
    const earlier = await this.#lookUp(fullName);
    if (earlier) await this.remove(earlier.Id);
    if (forwarder) await this.#runOwn(fullName, toForwarderRequest(forwarder, this.#place));
  }

  /** Runs a container of the sandbox image. */
  async #runOwn(name: string, body: Docker.ContainerCreateOptions): Promise<string> {
    const id = await this.#createNamed(name, body).catch(async (error) => {
      if (!(error instanceof ImageAbsentError)) throw error;
      this.#sandboxImport ??= importSandboxImage(this.#engine).finally(() => {
        this.#sandboxImport = undefined;
      });
      await this.#sandboxImport;
      return this.#createNamed(name, body);
    });
    await this.start(id).catch(async (error) => {
      if (error instanceof ContainerError) await this.remove(id);
      throw error;
    });
    return id;
  }

  #createNamed(name: string, body: Docker.ContainerCreateOptions): Promise<string> {
    const network = body.Labels?.[NETWORK_LABEL];
    const create = () => this.#createOnce(name, { ...body, Labels: { ...body.Labels, ...this.#labels } });
    return network ? this.#resources.withNetwork(network, create) : create();
  }

  async #createOnce(name: string, body: Docker.ContainerCreateOptions): Promise<string> {
    for (let tries = 0; tries < CONFLICT_TRIES; tries++) {
      const reply = await this.#engine.change({ method: "POST", path: "/containers/create", query: { name }, body });
      if (reply.status < 300) return readBody(reply, Created).Id;
      // Whatever the status: the engine checks the image before the name, and old Podman answers 500 to a conflict.
      const existing = await this.#lookUp(name);
      if (existing && this.#owns(existing.Config.Labels)) return existing.Id;
      if (reply.status === 404) throw new ImageAbsentError(messageOf(reply));
      if (existing || reply.status !== 409) throw refusedBy(reply);
      // Another create holds the name. Its container will appear, or it will fail and free the name.
      await sleep(CONFLICT_PAUSE_MS);
    }
    throw unavailable(`the name ${name} is reserved, but no container has it`);
  }

  async start(id: string): Promise<void> {
    let state = await this.inspect(id);
    if (state.status === "created") {
      const reply = await this.#engine.change({ method: "POST", path: `/containers/${id}/start` });
      if (reply.status < 400) return;
      // The status says little: a 404 may be about a network or a volume.
      state = await this.inspect(id);
      if (state.status === "created") {
        this.#startFailures.set(id, messageOf(reply));
        throw refusedBy(reply);
      }
    }
    if (state.status === "failed") throw new ContainerError(state.reason);
  }

  async restart(id: string): Promise<void> {
    if ((await this.inspect(id)).status !== "exited") return;
    const reply = await this.#engine.change({ method: "POST", path: `/containers/${id}/start` });
    if (reply.status >= 400) throw refusedBy(reply);
  }

  async inspect(id: string): Promise<ContainerState> {
    const container = await this.#find(id);
    if (!container) return { status: "gone" };
    const sandboxId = container.State.Running ? sandboxIdOf(container) : undefined;
    const state = toContainerState(container, sandboxId ? await this.#find(sandboxId) : undefined);
    const reason = this.#startFailures.get(id);
    if (state.status === "created" && reason !== undefined) return { status: "failed", reason };
    if (state.status === "exited" && (await endedByRecovery(this.#engine, container))) {
      return { status: "lost", startedAtMs: state.startedAtMs };
    }
    return state;
  }

  async signal(id: string, signal: "stop" | "kill"): Promise<void> {
    const container = await this.#findRunning(id);
    if (!container) return;
    // Not the engine's own stop, which waits and then kills.
    const query = { signal: signal === "kill" ? "SIGKILL" : container.Config.StopSignal || "SIGTERM" };
    const reply = await this.#engine.call({ method: "POST", path: `/containers/${id}/kill`, query });
    if (reply.status >= 300 && (await this.#findRunning(id))) throw unavailable(messageOf(reply));
  }

  async *readOutput(id: string, options: OutputOptions): AsyncGenerator<OutputFrame[]> {
    try {
      const container = await this.#find(id);
      if (container) yield* readLogs(this.#engine, container, options);
    } catch (error) {
      if (!options.signal.aborted) throw error;
    }
  }

  async remove(id: string): Promise<void> {
    if (await this.#find(id)) await this.#removeContainer(id);
    this.#startFailures.delete(id);
  }

  async release(taskId: string): Promise<void> {
    for (const { id } of await this.#list([`${TASK_LABEL}=${taskId}`])) await this.remove(id);
    for (const resource of await this.listUnused()) {
      if (resource.kind === "network" || resource.taskId === taskId) await this.removeUnused(resource);
    }
  }

  listUnused(options?: { withShared: boolean }): Promise<UnusedResource[]> {
    return this.#resources.listUnused(options?.withShared);
  }

  removeUnused(resource: UnusedResource): Promise<boolean> {
    return this.#resources.removeUnused(resource);
  }

  list(): Promise<ContainerSummary[]> {
    return this.#list([]);
  }

  async watch(onChange: ChangeListener, signal: AbortSignal): Promise<{ ended: Promise<void> }> {
    const filters = {
      type: ["container"],
      event: ["kill", "die", "destroy", "health_status"],
      label: [this.#storeFilter],
    };
    const opened = await this.#engine
      .open({ method: "GET", path: "/events", query: { filters } }, signal)
      .catch((error) => {
        if (!signal.aborted) throw error;
      });
    if (!opened) return { ended: Promise.resolve() };
    if ("status" in opened) throw unavailable(messageOf(opened));
    const relay = async () => {
      for await (const { Action, Actor } of readMessages(opened.stream, ContainerEvent)) {
        const taskId = this.#taskOf(Actor.Attributes);
        const isToldToEnd = Action === "kill" && !HARMLESS_SIGNALS.includes(Actor.Attributes?.signal ?? "");
        if (taskId !== undefined) onChange(taskId, isToldToEnd ? Actor.ID : undefined);
      }
    };
    // A broken stream is just the subscription's end.
    return { ended: relay().catch(() => undefined) };
  }

  async #removeContainer(id: string): Promise<void> {
    for (let tries = 1; ; tries++) {
      const reply = await this.#engine.change({
        method: "DELETE",
        path: `/containers/${id}`,
        query: { force: true, v: true },
      });
      if (reply.status < 300 || reply.status === 404) return;
      // 409: another removal is under way.
      if (reply.status !== 409 || tries === CONFLICT_TRIES) throw unavailable(messageOf(reply));
      await sleep(CONFLICT_PAUSE_MS);
    }
  }

  async #list(labelFilters: string[]): Promise<ContainerSummary[]> {
    const query = { all: true, filters: { label: [this.#storeFilter, ...labelFilters] } };
    const containers = readBody(
      await this.#engine.call({ method: "GET", path: "/containers/json", query }),
      Containers,
    );
    return containers.flatMap((container) => {
      const taskId = this.#taskOf(container.Labels);
      return taskId === undefined ? [] : { id: container.Id, taskId, running: isLive(container.State) };
    });
  }

  async #findRunning(id: string): Promise<Inspection | undefined> {
    const container = await this.#find(id);
    return container && toContainerState(container).status === "running" ? container : undefined;
  }

  async #find(id: string): Promise<Inspection | undefined> {
    const container = CONTAINER_ID.test(id) ? await this.#lookUp(id) : undefined;
    return this.#owns(container?.Config.Labels) ? container : undefined;
  }

  async #lookUp(idOrName: string): Promise<Inspection | undefined> {
    const reply = await this.#engine.call({ method: "GET", path: `/containers/${encodeURIComponent(idOrName)}/json` });
    return reply.status === 404 ? undefined : readBody(reply, Inspection);
  }

  #owns(labels: z.infer<typeof Labels>): boolean {
    return labels?.[STORE_LABEL] === this.#storeId;
  }

  #taskOf(labels: z.infer<typeof Labels>): string | undefined {
    return this.#owns(labels) ? labels?.[TASK_LABEL] : undefined;
  }

  get #storeFilter(): string {
    return `${STORE_LABEL}=${this.#storeId}`;
  }
}
