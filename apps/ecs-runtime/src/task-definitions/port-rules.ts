import type { Ecs } from "@slipway/aws-protocol";
import { checkRange, firstRepeat, invalid } from "../input-checks.ts";

const LAST_PORT = 65_535;

export function checkPorts(containers: Ecs.ContainerDefinition[], networkMode: Ecs.NetworkMode): void {
  const mappings = containers.flatMap(({ portMappings = [] }) => portMappings);
  if (networkMode === "none" && mappings.length > 0)
    throw invalid("Port mappings are not supported when networkMode=none.");
  for (const mapping of mappings) checkMapping(mapping, networkMode);

  const repeatedName = firstRepeat(mappings.flatMap(({ name }) => name || []));
  if (repeatedName)
    throw invalid(`The port mapping name '${repeatedName}' is used more than once in the task definition.`);
  const hostPortsOf = ({ portMappings = [] }: Ecs.ContainerDefinition) =>
    portMappings.flatMap(({ containerPort, hostPort, protocol = "tcp" }) => {
      const port = networkMode === "bridge" ? hostPort : containerPort;
      return port ? [`${protocol.toUpperCase()} host port '${port}'`] : [];
    });
  const repeatedPort = firstRepeat(containers.flatMap(hostPortsOf));
  if (repeatedPort) throw invalid(`${repeatedPort} is mapped multiple times in task.`);
}

function checkMapping(mapping: Ecs.PortMapping, networkMode: Ecs.NetworkMode): void {
  const { containerPort, hostPort, containerPortRange } = mapping;
  if (containerPortRange !== undefined) {
    if (containerPort || hostPort)
      throw invalid("A port mapping with 'containerPortRange' cannot also name a single port.");
    if (networkMode === "host") throw invalid("'containerPortRange' is not supported when networkMode=host.");
    const [first = 0, last = 0] = /^(\d+)-(\d+)$/.exec(containerPortRange)?.slice(1).map(Number) ?? [];
    if (first < 1 || first >= last || last > LAST_PORT)
      throw invalid(`Invalid 'containerPortRange' '${containerPortRange}'.`);
    return;
  }
  checkRange("'containerPort'", containerPort ?? 0, 1, LAST_PORT);
  checkRange("'hostPort'", hostPort, 0, LAST_PORT);
  if (networkMode !== "bridge" && hostPort && hostPort !== containerPort) {
    throw invalid(`When networkMode=${networkMode}, the host ports and container ports in port mappings must match.`);
  }
}
