import type { ContainerState, Driver } from "../driver.ts";
import type { RuntimeContainer, RuntimeTask, ServedName } from "../runtime.ts";

/** A name that keeps its ports, and needs no health, leads straight to its container. */
export const needsForwarder = ({ routes, needsHealth = false }: ServedName) =>
  needsHealth || routes.some(({ port, containerPort }) => port !== containerPort);

/** Any other name has a forwarder while its container runs and passes its health check, if it has one. */
export async function setForwarders(
  driver: Driver,
  { id: taskId, namespace = "" }: RuntimeTask,
  { specName, serves, health }: RuntimeContainer,
  state: ContainerState,
): Promise<void> {
  const isServing = state.status === "running" && (!health || state.health === "HEALTHY");
  const address = isServing ? state.address : undefined;
  for (const [i, served] of serves.filter(needsForwarder).entries()) {
    const forwarder = address ? { taskId, namespace, address, ...served } : undefined;
    await driver.setForwarder?.(`${specName}-forwarder-${i}`, forwarder);
  }
}
