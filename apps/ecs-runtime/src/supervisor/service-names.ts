import type { Ecs } from "@slipway/aws-protocol";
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

const changesPort = ({ routes }: { routes: Route[] }) =>
  routes.some(({ port, containerPort }) => port !== containerPort);

/** For the containers of one network namespace. A name that keeps its ports leads straight there. */
export function discoveryOf(task: Task, containers: Ecs.ContainerDefinition[]): ContainerSpec["discovery"] {
  if (!task.serviceConnectAliases) return undefined;
  const aliases = namesServedBy(containers, task).flatMap((name) => (changesPort(name) ? [] : name.alias));
  return { namespace: task.serviceConnectNamespace ?? "", aliases };
}

/**
 * Any other name needs a forwarder, which needs the address that a container gets at each start. Call this before
 * that start is recorded, so that a crash repeats it. Gives the reason if the runtime refuses.
 */
export async function forwardNames(
  driver: Driver,
  { task, container, definition }: ContainerSource,
  state: ContainerState,
): Promise<string | undefined> {
  if (state.status !== "running" || !state.address || state.startedAtMs === container.startedAtMs) return undefined;
  const shared = { taskId: task.id, namespace: task.serviceConnectNamespace ?? "", address: state.address };
  try {
    for (const [i, name] of namesServedBy([definition], task).filter(changesPort).entries()) {
      await driver.forward?.({ ...shared, ...name, name: `${specNameOf(task, container.name)}-forwarder-${i}` });
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof ContainerError)) throw error;
    return `ResourceInitializationError: failed to set up Service Connect: ${error.message}`;
  }
}
