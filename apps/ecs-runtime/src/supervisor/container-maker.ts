import type { Settings } from "@slipway/config";
import { ContainerError, type Driver, ImageAbsentError } from "@slipway/drivers";
import type { TaskContainer } from "@slipway/ecs-state";
import type { AppContext } from "@slipway/service";
import type { TaskFaults } from "../injection/task-faults.ts";
import type { ContainerEndpoint } from "../metadata/container-endpoint.ts";
import type { ContainerSource } from "./container-source.ts";
import { containerSpec } from "./container-spec.ts";
import { findImage, type ImageChoice } from "./find-image.ts";
import { checkHostAccess, type HostConsent } from "./host-access.ts";
import { HostPorts } from "./host-ports.ts";
import type { ImagePulls, PullFailure } from "./image-pulls.ts";
import { fetchRegistryCredentials, withFetchedEnvironment } from "./inputs/fetch-inputs.ts";
import { InputError } from "./inputs/input-error.ts";
import { compileEventStart, eventStartOf } from "./multiline-events.ts";
import { mayReuseNetwork } from "./network-spec.ts";

export interface MakerParts extends Pick<AppContext, "store" | "gateway"> {
  driver: Driver;
  containerEndpoint: ContainerEndpoint;
  settings: HostConsent & Pick<Settings, "timeScale" | "reuseNetworks">;
  pulls: ImagePulls;
  faults: TaskFaults;
}

export type MadeContainer = Partial<TaskContainer> & { runtimeId: string };

type Making =
  | { kind: "made"; made: MadeContainer }
  | { kind: "failed" | "unpullable"; reason: string }
  /** The task is woken when the pull ends. */
  | { kind: "pulling" }
  | { kind: "later"; atMs: number };

const FETCH_AGAIN_MS = 500;
/** Long enough for a service that is starting or restarting. */
const MOST_FETCHES = 30;

/** Gathers what a container needs, and has the runtime create it. It commits nothing. */
export class ContainerMaker {
  private readonly parts: MakerParts;
  private readonly hostPorts = new HostPorts();
  /** By task: how often a service was away when it asked for secrets or files. */
  private readonly failedFetches = new Map<string, number>();

  constructor(parts: MakerParts) {
    this.parts = parts;
  }

  async make(source: ContainerSource): Promise<Making> {
    const injected = await this.parts.faults.pullFailure(source.task, source.container.image);
    if (injected) return failedPull(source.container.image, { message: injected, tries: 1 });
    try {
      return await this.create(source);
    } catch (error) {
      if (error instanceof ContainerError) {
        return { kind: "failed", reason: `CannotCreateContainerError: ${error.message}` };
      }
      if (!(error instanceof InputError)) throw error;
      const fetches = (this.failedFetches.get(source.task.id) ?? 0) + 1;
      if (!error.isTransient || fetches >= MOST_FETCHES) return { kind: "failed", reason: error.message };
      this.failedFetches.set(source.task.id, fetches);
      return { kind: "later", atMs: this.parts.store.nowMs() + FETCH_AGAIN_MS };
    }
  }

  forget(taskId: string): void {
    this.failedFetches.delete(taskId);
    this.hostPorts.release(taskId);
  }

  private async create(source: ContainerSource): Promise<Making> {
    const { driver, settings, gateway, containerEndpoint } = this.parts;
    const { container } = source;
    const wanted = {
      ...containerSpec(await withFetchedEnvironment(source, gateway), settings.timeScale),
      mayReuseNetwork: mayReuseNetwork(source, settings.reuseNetworks),
    };
    const { spec, isTentative } = this.hostPorts.assign(
      await checkHostAccess(await containerEndpoint.equip(wanted), settings),
      source,
    );
    const refusal = driver.refusal(spec);
    if (refusal) throw new ContainerError(refusal);
    const eventStart = eventStartOf(source.definition);
    if (eventStart) await compileEventStart(eventStart).catch(refuseLogOptions);
    if (container.discardedId) await driver.remove(container.discardedId);

    const found = await findImage(driver, spec);
    const runtimeId = found && (await driver.create({ ...spec, ...found.choice }).catch(ignoreAbsentImage));
    if (runtimeId === undefined) return this.awaitImage(source, spec);
    const hostPaths = spec.mounts.flatMap((mount) => (mount.kind === "host" ? mount.hostPath : []));
    const made: MadeContainer = {
      runtimeId,
      eventStart,
      imageDigest: found?.digest,
      hostPaths: hostPaths.length > 0 ? hostPaths : undefined,
      healthStatus: spec.healthCheck && "UNKNOWN",
      hostPorts: isTentative ? "tentative" : container.hostPorts,
    };
    return { kind: "made", made };
  }

  private async awaitImage(source: ContainerSource, { image, architecture }: ImageChoice): Promise<Making> {
    const credentials = await fetchRegistryCredentials(source, this.parts.gateway);
    const failure = this.parts.pulls.request(source.task.id, image, { credentials, architecture });
    return failure === undefined ? { kind: "pulling" } : failedPull(image, failure);
  }
}

/** It is for another architecture, or was removed just after it was found. */
function ignoreAbsentImage(error: unknown): undefined {
  if (!(error instanceof ImageAbsentError)) throw error;
}

function failedPull(image: string, { message, tries }: PullFailure): Making {
  const reason = `CannotPullContainerError: pull image manifest has been retried ${tries} time(s): failed to resolve ref ${image}: ${message}`;
  return { kind: "unpullable", reason };
}

function refuseLogOptions({ message }: Error): never {
  throw new InputError("failed to validate logger args", `awslogs could not parse its multiline pattern: ${message}`);
}
