import { scopeOfArn } from "@slipway/aws-protocol";
import type { Settings } from "@slipway/config";
import { compileEventStart, eventStartOf } from "@slipway/container-output";
import { ContainerError, type ContainerSpec, type Failure, type RegistryCredentials } from "@slipway/drivers";
import type { AppContext } from "@slipway/service";
import type { TaskFaults } from "../injection/task-faults.ts";
import type { ContainerEndpoint } from "../metadata/container-endpoint.ts";
import { withBalancerNames } from "./balancer-names.ts";
import type { ContainerSource } from "./container-source.ts";
import { containerSpec } from "./container-spec.ts";
import { checkHostAccess, type HostConsent } from "./host-access.ts";
import { checkRoles, UntrustedRoleError } from "./inputs/check-roles.ts";
import { fetchRegistryCredentials, withFetchedEnvironment } from "./inputs/fetch-inputs.ts";
import { InputError } from "./inputs/input-error.ts";
import { mayReuseNetwork } from "./network-spec.ts";

export interface PreparerParts extends Pick<AppContext, "store" | "gateway"> {
  containerEndpoint: ContainerEndpoint;
  settings: HostConsent & Pick<Settings, "efs" | "gpus" | "timeScale" | "reuseNetworks" | "iam" | "retentionSeconds">;
  faults: TaskFaults;
}

export type LaunchFailure = Failure | { stage: "input"; message: string };

/** A container cannot be made: for good, or until a service that it needs is back. */
export class NotPreparedError extends Error {
  override name = "NotPreparedError";
  readonly container: string;
  readonly outcome: { failure: LaunchFailure } | { againAtMs: number };

  constructor({ container }: ContainerSource, outcome: NotPreparedError["outcome"]) {
    super(`The container ${container.name} cannot be made.`);
    this.container = container.name;
    this.outcome = outcome;
  }
}

const FETCH_AGAIN_MS = 500;
/** Long enough for a service that is starting or restarting. */
const MOST_FETCHES = 30;

/** Gathers what a container needs on any runtime, and checks that the user allows it. Throws `NotPreparedError`. */
export class TaskPreparer {
  private readonly parts: PreparerParts;
  /** By task: how often a service was away when it asked for secrets or files. */
  private readonly failedFetches = new Map<string, number>();

  constructor(parts: PreparerParts) {
    this.parts = parts;
  }

  async specOf(source: ContainerSource): Promise<ContainerSpec> {
    const message = await this.parts.faults.pullFailure(source.task, source.container.image);
    if (message) throw new NotPreparedError(source, { failure: { stage: "pull", message, tries: 1 } });
    return this.gather(source).catch((error) => this.explain(source, error));
  }

  credentialsOf(source: ContainerSource): Promise<RegistryCredentials | undefined> {
    const fetchCredentials = async () =>
      (await this.findPushed(source))?.credentials ?? fetchRegistryCredentials(source, this.parts.gateway);
    return fetchCredentials().catch((error) => this.explain(source, error));
  }

  forget(taskId: string): void {
    this.failedFetches.delete(taskId);
  }

  private async gather(source: ContainerSource): Promise<ContainerSpec> {
    const { store, settings, gateway, containerEndpoint } = this.parts;
    await checkRoles(this.parts, source);
    const wanted = {
      ...containerSpec(await withFetchedEnvironment(source, gateway), settings),
      mayReuseNetwork: mayReuseNetwork(source, settings.reuseNetworks),
    };
    const spec = await checkHostAccess(await containerEndpoint.equip(wanted), settings);
    const eventStart = eventStartOf(source.definition);
    if (eventStart) await compileEventStart(eventStart).catch(refuseLogOptions);
    const named = await withBalancerNames(store, spec, source.task, await containerEndpoint.hostAddress());
    const pushed = await this.findPushed(source);
    return pushed ? { ...named, image: pushed.image, imageDigest: pushed.digest, standInImage: undefined } : named;
  }

  /** What Slipway's own registry holds under the container's image name. */
  private async findPushed(source: ContainerSource) {
    const { gateway, containerEndpoint, settings } = this.parts;
    const registry = await containerEndpoint.registryFor(source.container.image);
    if (!registry) return undefined;
    const { findPushedImage } = await import("./pushed-image.ts");
    const lookup = { gateway, registry, scope: scopeOfArn(source.task.clusterArn) };
    const pushed = await findPushedImage(containerSpec(source, settings), lookup);
    if (pushed?.kind !== "unpullable") return pushed;
    throw new NotPreparedError(source, { failure: { stage: "pull", message: pushed.message, tries: 1 } });
  }

  private explain(source: ContainerSource, error: unknown): never {
    if (error instanceof ContainerError) {
      throw new NotPreparedError(source, { failure: { stage: "create", message: error.message } });
    }
    if (error instanceof UntrustedRoleError) {
      throw new NotPreparedError(source, { failure: { stage: "input", message: error.message } });
    }
    if (!(error instanceof InputError)) throw error;
    const fetches = (this.failedFetches.get(source.task.id) ?? 0) + 1;
    if (!error.isTransient || fetches >= MOST_FETCHES) {
      throw new NotPreparedError(source, { failure: { stage: "input", message: error.message } });
    }
    this.failedFetches.set(source.task.id, fetches);
    throw new NotPreparedError(source, { againAtMs: this.parts.store.nowMs() + FETCH_AGAIN_MS });
  }
}

function refuseLogOptions({ message }: Error): never {
  throw new InputError("failed to validate logger args", `awslogs could not parse its multiline pattern: ${message}`);
}
