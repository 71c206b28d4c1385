import { type Ecs, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { type ContainerSpec, changesPort, type Route } from "@slipway/drivers";
import type { Task } from "@slipway/ecs-state";

/** The Service Connect names that these containers serve, each with its ports. */
export function namesServedBy(containers: Ecs.ContainerDefinition[], { serviceConnectAliases = [] }: Task) {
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

export const namespaceOf = ({ clusterArn, serviceConnectNamespace }: Task) =>
  `${scopeKey(scopeOfArn(clusterArn))} ${serviceConnectNamespace}`;

/** For the containers of one network namespace. A name that keeps its ports leads straight there. */
export function discoveryOf(task: Task, containers: Ecs.ContainerDefinition[]): ContainerSpec["discovery"] {
  if (!task.serviceConnectAliases) return undefined;
  const aliases = namesServedBy(containers, task).flatMap((name) => (changesPort(name) ? [] : name.alias));
  return { namespace: namespaceOf(task), aliases };
}
