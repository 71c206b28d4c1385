import type Docker from "dockerode";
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
import { messageOf, unavailable } from "./connection.ts";
import { sandboxIdOf, toContainerState } from "./container-state.ts";
import { dockerRefusal, toCreateRequest } from "./create-request.ts";
import { dockerAccess } from "./docker-access.ts";
import { Engine, refusedBy } from "./engine.ts";
import { endedByRecovery } from "./engine-crash.ts";
import { readLogs } from "./log-reader.ts";
import { containerName, NETWORK_LABEL, sandboxName, sharedVolumeName, TASK_LABEL } from "./naming.ts";
import type { NetworkPlace } from "./network-request.ts";
import { findImage, pullImage } from "./pull-image.ts";
import { toForwarderRequest, toSandboxRequest } from "./sandbox.ts";
import { importSandboxImage } from "./sandbox-image.ts";
import { StoreContainers } from "./store-containers.ts";
import { StoreResources } from "./store-resources.ts";

const PING_TIMEOUT_MS = 5_000;

export class DockerDriver implements Driver {
  readonly name = "docker";
  readonly access: Driver["access"];
  readonly #engine = new Engine();
  readonly #storeId: string;
  readonly #maxLogBytes: number;
  readonly #labels: Record<string, string>;
  readonly #place: NetworkPlace;
  readonly #containers: StoreContainers;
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
    this.#containers = new StoreContainers(this.#engine, storeId);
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
    const earlier = await this.#containers.lookUp(fullName);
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
    const create = () => this.#containers.create(name, { ...body, Labels: { ...body.Labels, ...this.#labels } });
    return network ? this.#resources.withNetwork(network, create) : create();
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
    const container = await this.#containers.find(id);
    if (!container) return { status: "gone" };
    const sandboxId = container.State.Running ? sandboxIdOf(container) : undefined;
    const state = toContainerState(container, sandboxId ? await this.#containers.find(sandboxId) : undefined);
    const reason = this.#startFailures.get(id);
    if (state.status === "created" && reason !== undefined) return { status: "failed", reason };
    if (state.status === "exited" && (await endedByRecovery(this.#engine, container))) {
      return { status: "lost", startedAtMs: state.startedAtMs };
    }
    return state;
  }

  async signal(id: string, signal: "stop" | "kill"): Promise<void> {
    const container = await this.#containers.findRunning(id);
    if (!container) return;
    // Not the engine's own stop, which waits and then kills.
    const query = { signal: signal === "kill" ? "SIGKILL" : container.Config.StopSignal || "SIGTERM" };
    const reply = await this.#engine.call({ method: "POST", path: `/containers/${id}/kill`, query });
    if (reply.status >= 300 && (await this.#containers.findRunning(id))) throw unavailable(messageOf(reply));
  }

  async *readOutput(id: string, options: OutputOptions): AsyncGenerator<OutputFrame[]> {
    try {
      const container = await this.#containers.find(id);
      if (container) yield* readLogs(this.#engine, container, options);
    } catch (error) {
      if (!options.signal.aborted) throw error;
    }
  }

  async remove(id: string): Promise<void> {
    if (await this.#containers.find(id)) await this.#containers.remove(id);
    this.#startFailures.delete(id);
  }

  async release(taskId: string): Promise<void> {
    for (const { id } of await this.#containers.list([`${TASK_LABEL}=${taskId}`])) await this.remove(id);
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
    return this.#containers.list([]);
  }

  watch(onChange: ChangeListener, signal: AbortSignal): Promise<{ ended: Promise<void> }> {
    return this.#containers.watch(onChange, signal);
  }
}
