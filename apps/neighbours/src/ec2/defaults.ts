import type { Network } from "./network.ts";
import type { Of, Permission } from "./resources.ts";
import { zonesOf } from "./zones.ts";

const ALL_TRAFFIC = { protocol: "-1", fromPort: -1, toPort: -1 };

function addRule(network: Network, groupId: string, isEgress: boolean, permission: Permission): void {
  network.put({ ...network.identify("security-group-rule"), groupId, isEgress, permission });
}

/** A new group lets everything out. */
export function addGroup(network: Network, group: Of<"security-group">): Of<"security-group"> {
  addRule(network, group.id, true, { ...ALL_TRAFFIC, cidrIpv4: "0.0.0.0/0" });
  return network.put(group);
}

/** A new VPC comes with a main route table and a default security group. Gives the table. */
export function furnishVpc(network: Network, vpcId: string): Of<"route-table"> {
  const description = "default VPC security group";
  const { id } = addGroup(network, { ...network.identify("security-group"), vpcId, name: "default", description });
  addRule(network, id, false, { ...ALL_TRAFFIC, peerGroupId: id });
  return network.put({ ...network.identify("route-table"), vpcId, isMain: true, routes: [] });
}

export function addDefaultVpc(network: Network): void {
  const { id: vpcId } = network.put({
    ...network.identify("vpc"),
    cidr: "172.31.0.0/16",
    isDefault: true,
    tenancy: "default",
    dnsSupport: true,
    dnsHostnames: true,
    usageMetrics: false,
  });
  const gateway = network.put({ ...network.identify("internet-gateway"), vpcId });
  network.put({
    ...furnishVpc(network, vpcId),
    routes: [{ DestinationCidrBlock: "0.0.0.0/0", GatewayId: gateway.id }],
  });
  for (const [i, { name: zone }] of zonesOf(network.scope.region).slice(0, 3).entries()) {
    const cidr = `172.31.${16 * i}.0/20`;
    network.put({ ...network.identify("subnet"), vpcId, cidr, zone, isDefault: true, mapsPublicIp: true });
  }
}
