import { ecsErrors } from "@slipway/aws-protocol";
import type { Task, TaskContainer } from "@slipway/ecs-state";

/** The container of a task in which to run a command. Its name is needed only if there are several. */
export function chooseContainer({ containers }: Task, name: string | undefined): TaskContainer {
  const names = containers.map((each) => each.name).join(", ");
  if (name === undefined && containers.length > 1) {
    throw ecsErrors.invalidParameter(
      `For tasks containing multiple containers, you must specify a container name: ${names}.`,
    );
  }
  const container = containers.find((each) => name === undefined || each.name === name);
  if (!container) throw ecsErrors.invalidParameter(`The container does not exist in the task, which has: ${names}.`);
  return container;
}
