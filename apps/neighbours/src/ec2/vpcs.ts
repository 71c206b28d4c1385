import { type Ec2, refusal } from "@slipway/aws-protocol";
import { readRange } from "./blocks.ts";
import { defaultAclIdOf, furnishVpc } from "./defaults.ts";
import { chosen, type Listing, pageOfMatches } from "./describe.ts";
import { inNetwork, refuseMembers } from "./in-network.ts";
import type { Network } from "./network.ts";
import type { Of } from "./resources.ts";

function toWire({ scope }: Network, vpc: Of<"vpc">): Ec2.Vpc {
  const AssociationId = vpc.id.replace("vpc", "vpc-cidr-assoc");
  return {
    VpcId: vpc.id,
    OwnerId: scope.account,
    State: "available",
    CidrBlock: vpc.cidr,
    CidrBlockAssociationSet: [{ AssociationId, CidrBlock: vpc.cidr, CidrBlockState: { State: "associated" } }],
    DhcpOptionsId: vpc.dhcpOptionsId ?? "default",
    InstanceTenancy: vpc.tenancy,
    IsDefault: vpc.isDefault,
    Tags: vpc.tags,
  };
}

const LISTING: Listing<Ec2.Vpc> = {
  idOf: (vpc) => vpc.VpcId,
  tagsOf: (vpc) => vpc.Tags,
  filters: {
    "vpc-id": (vpc) => vpc.VpcId,
    cidr: (vpc) => vpc.CidrBlock,
    "cidr-block": (vpc) => vpc.CidrBlock,
    "cidr-block-association.cidr-block": (vpc) => vpc.CidrBlock,
    "dhcp-options-id": (vpc) => vpc.DhcpOptionsId,
    "is-default": (vpc) => vpc.IsDefault,
    "owner-id": (vpc) => vpc.OwnerId,
    state: (vpc) => vpc.State,
  },
};

export const createVpc = inNetwork<"CreateVpc">((input, network) => {
  refuseMembers(input, [
    "AmazonProvidedIpv6CidrBlock",
    "Ipv6CidrBlock",
    "Ipv6Pool",
    "Ipv4IpamPoolId",
    "Ipv6IpamPoolId",
    "VpcEncryptionControl",
  ]);
  const vpc = network.put({
    ...network.identify("vpc", input.TagSpecifications),
    cidr: readRange(input.CidrBlock, "InvalidVpc.Range").networkForm(),
    isDefault: false,
    tenancy: input.InstanceTenancy ?? "default",
    dnsSupport: true,
    dnsHostnames: false,
    usageMetrics: false,
  });
  furnishVpc(network, vpc.id);
  return { Vpc: toWire(network, vpc) };
});

export const describeVpcs = inNetwork<"DescribeVpcs">((input, network) => {
  const vpcs = chosen(network, "vpc", input.VpcIds).map((vpc) => toWire(network, vpc));
  const { found, NextToken } = pageOfMatches(vpcs, LISTING, input);
  return { Vpcs: found, NextToken };
});

export const describeVpcAttribute = inNetwork<"DescribeVpcAttribute">(({ VpcId, Attribute }, network) => {
  const vpc = network.require("vpc", VpcId);
  const attributes = {
    enableDnsSupport: { EnableDnsSupport: { Value: vpc.dnsSupport } },
    enableDnsHostnames: { EnableDnsHostnames: { Value: vpc.dnsHostnames } },
    enableNetworkAddressUsageMetrics: { EnableNetworkAddressUsageMetrics: { Value: vpc.usageMetrics } },
  };
  return { VpcId, ...attributes[Attribute] };
});

export const modifyVpcAttribute = inNetwork<"ModifyVpcAttribute">((input, network) => {
  const vpc = network.require("vpc", input.VpcId);
  network.put({
    ...vpc,
    dnsSupport: input.EnableDnsSupport?.Value ?? vpc.dnsSupport,
    dnsHostnames: input.EnableDnsHostnames?.Value ?? vpc.dnsHostnames,
    usageMetrics: input.EnableNetworkAddressUsageMetrics?.Value ?? vpc.usageMetrics,
  });
  return {};
});

export const deleteVpc = inNetwork<"DeleteVpc">(({ VpcId }, network) => {
  const vpc = network.require("vpc", VpcId);
  const parts = [...network.resources.values()].filter((resource) => "vpcId" in resource && resource.vpcId === VpcId);
  const cameWithIt = parts.every(
    (part) =>
      part.id === defaultAclIdOf(VpcId) ||
      (part.kind === "route-table" && part.isMain) ||
      (part.kind === "security-group" && part.name === "default"),
  );
  if (!cameWithIt) throw refusal("DependencyViolation")(`The vpc '${VpcId}' has dependencies and cannot be deleted.`);
  const rules = network.all("security-group-rule").filter(({ groupId }) => parts.some(({ id }) => id === groupId));
  network.delete(vpc, ...parts, ...rules);
  return {};
});
