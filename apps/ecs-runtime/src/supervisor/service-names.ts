import { type Ecs, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { ContainerError, type ContainerSpec, type ContainerState, type Driver, type Route } from "@slipway/drivers";
import type { Task } from "@slipway/ecs-state";
import { type ContainerSource, specNameOf } from "./container-source.ts";

/** The Service Connect names that these containers serve, each with its ports. */
function namesServedBy(containers: Ecs.ContainerDefinition[], { serviceConnectAliases = [] }: Task) {
  const mappings = containers.flatMap(({ portMappings = [] }) => portMappings);
  const names = new Map<string, Route[]>();
  for (const { dnsName, port, containerPort, portName } of serviceConnectAliases) {
    const isServed = mappings.some((each) =>
      portName ? each.name === portName : each.containerPort === containerPort,
    );
    if (isServed) names.set(dnsName, [...(names.get(dnsName) ?? []), { port, containerPort }]);
  }
  return [...names].map(([alias, routes]) => ({ alias, routes }));
}

const namespaceOf = ({ clusterArn, serviceConnectNamespace }: Task) =>
  `${scopeKey(scopeOfArn(clusterArn))} ${serviceConnectNamespace}`;

const changesPort = ({ routes }: { routes: Route[] }) =>
  routes.some(({ port, containerPort }) => port !== containerPort);

/** For the containers of one network namespace. A name that keeps its ports leads straight there. */
export function discoveryOf(task: Task, containers: Ecs.ContainerDefinition[]): ContainerSpec["discovery"] {
  if (!task.serviceConnectAliases) return undefined;
  const aliases = namesServedBy(containers, task).flatMap((name) => (changesPort(name) ? [] : name.alias));
  return { namespace: namespaceOf(task), aliases };
}

/**
 * Any other name has a forwarder while its container runs and passes its health check, if it has one. Call this before
 * a change of state is recorded, so that a crash repeats it. Gives the reason if the runtime refuses.
 */
export async function forwardNames(
  driver: Driver,
  { task, container, definition }: ContainerSource,
  state: ContainerState,
): Promise<string | undefined> {
  const isServing = state.status === "running" && (!container.healthStatus || state.health === "HEALTHY");
  const address = isServing ? state.address : undefined;
  try {
    for (const [i, served] of namesServedBy([definition], task).filter(changesPort).entries()) {
      const forwarder = address ? { taskId: task.id, namespace: namespaceOf(task), address, ...served } : undefined;
      await driver.setForwarder?.(`${specNameOf(task, container.name)}-forwarder-${i}`, forwarder);
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof ContainerError)) throw error;
    return `ResourceInitializationError: failed to set up Service Connect: ${error.message}`;
  }
}
