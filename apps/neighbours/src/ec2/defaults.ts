import type { Network } from "./network.ts";
import type { Of, Permission, Resource } from "./resources.ts";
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

export const defaultAclIdOf = (vpcId: string) => vpcId.replace("vpc", "acl");

/** A VPC's default network ACL lets everything through. It follows from the VPC, so it need not have been stored. */
export function withDefaultAcls(resources: Resource[]): Resource[] {
  const ids = new Set(resources.map(({ id }) => id));
  const allowAll = { RuleNumber: 100, Protocol: "-1", RuleAction: "allow", CidrBlock: "0.0.0.0/0" } as const;
  const entries = [true, false].map((Egress) => ({ ...allowAll, Egress }));
  const acls = resources
    .filter(({ kind, id }) => kind === "vpc" && !ids.has(defaultAclIdOf(id)))
    .map(({ id }): Resource => ({ kind: "network-acl", id: defaultAclIdOf(id), vpcId: id, entries, tags: [] }));
  return [...resources, ...acls];
}
