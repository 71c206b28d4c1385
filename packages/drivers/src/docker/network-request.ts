import type Docker from "dockerode";
import type { ContainerSpec, PortBinding } from "../driver.ts";
import { containerName, discoveryNetworkName, NETWORK_LABEL, PORTS_LABEL } from "./naming.ts";

export interface NetworkPlace {
  storeId: string;
  taskNetwork?: string;
}

type NetworkSpec = Pick<ContainerSpec, "network" | "ports"> & Partial<ContainerSpec>;

export const portName = ({ containerPort, protocol }: PortBinding) => `${containerPort}/${protocol}`;

export const portsLabel = ({ ports }: NetworkSpec) => ({ [PORTS_LABEL]: ports.map(portName).join() });

/** The network of the store's own that a container needs, if any. */
function ownNetworkOf({ network, discovery }: NetworkSpec, place: NetworkPlace): string | undefined {
  if (network !== "bridge" || !discovery || place.taskNetwork) return undefined;
  return discoveryNetworkName(place.storeId, discovery.namespace);
}

/** The part of a request that goes to whichever container holds the network: the sandbox, if there is one. */
export function toNetworkRequest(spec: NetworkSpec, place: NetworkPlace): Docker.ContainerCreateOptions {
  const ownNetwork = ownNetworkOf(spec, place);
  const named = spec.network === "bridge" ? (place.taskNetwork ?? ownNetwork) : undefined;
  const portBindings = toPortBindings(spec);
  const links = spec.links?.map(({ name, alias }) => `${containerName(place.storeId, name)}:${alias}`);
  return {
    Hostname: spec.hostname,
    Labels: { ...(ownNetwork && { [NETWORK_LABEL]: ownNetwork }), ...(spec.network === "host" && portsLabel(spec)) },
    ExposedPorts: Object.fromEntries(Object.keys(portBindings).map((port) => [port, {}])),
    NetworkingConfig: named
      ? { EndpointsConfig: { [named]: { Aliases: spec.discovery?.aliases, Links: links } } }
      : undefined,
    HostConfig: {
      NetworkMode: named ?? spec.network,
      PortBindings: portBindings,
      Links: named ? undefined : links,
      ExtraHosts: spec.extraHosts?.map(({ hostname, address }) => `${hostname}:${address}`),
      Dns: spec.dnsServers,
      DnsSearch: spec.dnsSearchDomains,
    },
  };
}

function toPortBindings({ network, ports }: NetworkSpec): Docker.PortMap {
  const bindings: Docker.PortMap = {};
  for (const port of network === "bridge" ? ports : []) {
    const binding = { HostIp: "127.0.0.1", HostPort: port.hostPort ? `${port.hostPort}` : "" };
    bindings[portName(port)] = [...(bindings[portName(port)] ?? []), binding];
  }
  return bindings;
}
