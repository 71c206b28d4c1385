import { CONTAINER_LIMIT_ATTRIBUTE, type Ecs } from "@slipway/aws-protocol";
import { taskIndexes } from "@slipway/ecs-state";
import type { Reader } from "@slipway/store";

const awaitsContainers = ({ desiredStatus, containers = [] }: Ecs.Task) =>
  desiredStatus === "RUNNING" && containers.some(({ runtimeId }) => runtimeId === undefined);

/** Gives an attribute to each task that waits because the host has `maxContainers` already. */
export async function markContainerLimit(
  reader: Reader,
  described: Ecs.Task[],
  maxContainers: number,
): Promise<Ecs.Task[]> {
  const running = described.some(awaitsContainers) ? await reader.size(taskIndexes.runningContainers) : 0;
  if (running === 0) return described;
  const attribute = { name: CONTAINER_LIMIT_ATTRIBUTE, value: String(maxContainers) };
  return described.map((task) => {
    const { containers = [], attributes = [] } = task;
    const isHeld = awaitsContainers(task) && running + containers.length > maxContainers;
    return isHeld ? { ...task, attributes: [...attributes, attribute] } : task;
  });
}
