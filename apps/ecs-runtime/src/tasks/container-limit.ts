import { CONTAINER_LIMIT_ATTRIBUTE, type Ecs } from "@slipway/aws-protocol";
import type { Settings } from "@slipway/config";
import type { Runtime } from "@slipway/drivers";
import { taskIndexes } from "@slipway/ecs-state";
import type { Reader } from "@slipway/store";

/** `--max-containers` protects one machine. A cluster decides for itself what fits. */
export const containerLimitOf = ({ capabilities }: Runtime, { maxContainers }: Pick<Settings, "maxContainers">) =>
  capabilities.sharesOneHost ? maxContainers : Infinity;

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
