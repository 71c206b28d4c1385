import { ContainerError, type ContainerSpec, type Driver, ImageAbsentError } from "../driver.ts";
import type { Launch, Progress, RuntimeTask } from "../runtime.ts";
import { findImage } from "./find-image.ts";
import { handleWith, notesOn } from "./handle.ts";
import { HostPorts } from "./host-ports.ts";
import { ImagePulls } from "./image-pulls.ts";

/** Has the driver create a container, with its image and its host ports. A restart needs nothing that it remembers. */
export class ContainerMaker {
  readonly pulls: ImagePulls;
  private readonly driver: Driver;
  private readonly hostPorts = new HostPorts();

  constructor(driver: Driver, onPullEnded: (taskId: string) => void) {
    this.driver = driver;
    this.pulls = new ImagePulls(driver, onPullEnded);
  }

  async make(task: RuntimeTask, name: string, launch: Launch): Promise<Progress> {
    const wanted = launch.specs.get(name);
    if (!wanted) throw new Error(`The launch of task ${task.id} has no spec for ${name}.`);
    try {
      return (await this.create(task, name, wanted)) ?? (await this.pull(name, wanted, launch));
    } catch (error) {
      if (!(error instanceof ContainerError)) throw error;
      return { kind: "failed", container: name, failure: { stage: "create", message: error.message } };
    }
  }

  forget(taskId: string): void {
    this.pulls.forget(taskId);
    this.hostPorts.release(taskId);
  }

  /** Nothing if the image needs a pull. */
  private async create(task: RuntimeTask, name: string, wanted: ContainerSpec): Promise<Progress | undefined> {
    const { driver } = this;
    const { discardedId, hostPorts } = notesOn(task, name);
    const { spec, isTentative } = this.hostPorts.assign(wanted, hostPorts === "any");
    if (discardedId) await driver.remove(discardedId);
    // A container that is made anew may have failed for its spare network.
    const mayReuseNetwork = spec.mayReuseNetwork && !discardedId;

    const found = await findImage(driver, spec);
    const id = found && (await driver.create({ ...spec, ...found.choice, mayReuseNetwork }).catch(ignoreAbsentImage));
    if (id === undefined) return undefined;
    const hasRelay = spec.sandbox?.network?.relay && true;
    const handle = handleWith(task, name, { hostPorts: isTentative ? "tentative" : hostPorts, hasRelay });
    return { kind: "made", handle, containers: [{ name, id, imageDigest: found?.digest }] };
  }

  private async pull(name: string, { taskId, image, architecture }: ContainerSpec, launch: Launch): Promise<Progress> {
    const failure = this.pulls.request(taskId, image, { credentials: await launch.credentialsOf(name), architecture });
    return failure
      ? { kind: "failed", container: name, failure: { stage: "pull", ...failure } }
      : { kind: "waiting", isPulling: true };
  }
}

/** It is for another architecture, or was removed just after it was found. */
function ignoreAbsentImage(error: unknown): undefined {
  if (!(error instanceof ImageAbsentError)) throw error;
}
