import { type Ec2, formatArn, refusal } from "@slipway/aws-protocol";
import { Address4 } from "ip-address";
import { readRange } from "./blocks.ts";
import { chosen, type Listing, pageOfMatches, withIds } from "./describe.ts";
import { inNetwork, refuseMembers } from "./in-network.ts";
import type { Network } from "./network.ts";
import { invalidValue, type Of } from "./resources.ts";
import { zoneIdOf, zonesOf } from "./zones.ts";

const RESERVED_ADDRESSES = 5;
const DEFAULT_DNS_NAMES = {
  HostnameType: "ip-name",
  EnableResourceNameDnsARecord: false,
  EnableResourceNameDnsAAAARecord: false,
} as const;

function toWire({ scope }: Network, subnet: Of<"subnet">): Ec2.Subnet {
  return {
    SubnetId: subnet.id,
    SubnetArn: formatArn("ec2", scope, `subnet/${subnet.id}`),
    VpcId: subnet.vpcId,
    OwnerId: scope.account,
    State: "available",
    CidrBlock: subnet.cidr,
    AvailableIpAddressCount: 2 ** (32 - new Address4(subnet.cidr).subnetMask) - RESERVED_ADDRESSES,
    AvailabilityZone: subnet.zone,
    AvailabilityZoneId: zoneIdOf(scope.region, subnet.zone),
    DefaultForAz: subnet.isDefault,
    MapPublicIpOnLaunch: subnet.mapsPublicIp,
    MapCustomerOwnedIpOnLaunch: false,
    AssignIpv6AddressOnCreation: false,
    EnableDns64: false,
    Ipv6Native: false,
    Ipv6CidrBlockAssociationSet: [],
    PrivateDnsNameOptionsOnLaunch: subnet.dnsNames ?? DEFAULT_DNS_NAMES,
    Tags: subnet.tags,
  };
}

const LISTING: Listing<Ec2.Subnet> = {
  idOf: (subnet) => subnet.SubnetId,
  tagsOf: (subnet) => subnet.Tags,
  filters: {
    "subnet-id": (subnet) => subnet.SubnetId,
    "subnet-arn": (subnet) => subnet.SubnetArn,
    "vpc-id": (subnet) => subnet.VpcId,
    cidr: (subnet) => subnet.CidrBlock,
    "cidr-block": (subnet) => subnet.CidrBlock,
    "availability-zone": (subnet) => subnet.AvailabilityZone,
    "availability-zone-id": (subnet) => subnet.AvailabilityZoneId,
    "default-for-az": (subnet) => subnet.DefaultForAz,
    "map-public-ip-on-launch": (subnet) => subnet.MapPublicIpOnLaunch,
    "owner-id": (subnet) => subnet.OwnerId,
    state: (subnet) => subnet.State,
  },
};

export const createSubnet = inNetwork<"CreateSubnet">((input, network) => {
  refuseMembers(input, ["Ipv6CidrBlock", "Ipv6Native", "Ipv4IpamPoolId", "Ipv6IpamPoolId", "OutpostArn"]);
  const vpc = network.require("vpc", input.VpcId);
  const range = readRange(input.CidrBlock, "InvalidSubnet.Range");
  const cidr = range.networkForm();
  if (!range.isInSubnet(new Address4(vpc.cidr))) throw refusal("InvalidSubnet.Range")(`The CIDR '${cidr}' is invalid.`);
  const taken = network.all("subnet").flatMap((other) => (other.vpcId === vpc.id ? new Address4(other.cidr) : []));
  if (taken.some((other) => range.isInSubnet(other) || other.isInSubnet(range))) {
    throw refusal("InvalidSubnet.Conflict")(`The CIDR '${cidr}' conflicts with another subnet`);
  }
  const wanted = input.AvailabilityZone || input.AvailabilityZoneId;
  const zone = zonesOf(network.scope.region).find(({ name, id }) => !wanted || name === wanted || id === wanted)?.name;
  if (!zone) throw invalidValue(`Value (${wanted}) for parameter availabilityZone is invalid.`);
  const identity = network.identify("subnet", input.TagSpecifications);
  return {
    Subnet: toWire(
      network,
      network.put({ ...identity, vpcId: vpc.id, cidr, zone, isDefault: false, mapsPublicIp: false }),
    ),
  };
});

export const describeSubnets = inNetwork<"DescribeSubnets">((input, network) => {
  const subnets = chosen(network, "subnet", input.SubnetIds).map((subnet) => toWire(network, subnet));
  const { found, NextToken } = pageOfMatches(subnets, LISTING, input);
  return { Subnets: found, NextToken };
});

export const modifySubnetAttribute = inNetwork<"ModifySubnetAttribute">((input, network) => {
  refuseMembers(input, [
    "AssignIpv6AddressOnCreation",
    "EnableDns64",
    "EnableResourceNameDnsAAAARecordOnLaunch",
    "MapCustomerOwnedIpOnLaunch",
    "EnableLniAtDeviceIndex",
  ]);
  const subnet = network.require("subnet", input.SubnetId);
  const names = subnet.dnsNames ?? DEFAULT_DNS_NAMES;
  network.put({
    ...subnet,
    mapsPublicIp: input.MapPublicIpOnLaunch?.Value ?? subnet.mapsPublicIp,
    dnsNames: {
      ...names,
      HostnameType: input.PrivateDnsHostnameTypeOnLaunch ?? names.HostnameType,
      EnableResourceNameDnsARecord:
        input.EnableResourceNameDnsARecordOnLaunch?.Value ?? names.EnableResourceNameDnsARecord,
    },
  });
  return {};
});

export const deleteSubnet = inNetwork<"DeleteSubnet">(({ SubnetId }, network) => {
  const subnet = network.require("subnet", SubnetId);
  if (network.all("natgateway").some(({ subnetId }) => subnetId === SubnetId)) {
    throw refusal("DependencyViolation")(`The subnet '${SubnetId}' has dependencies and cannot be deleted.`);
  }
  network.delete(subnet);
  return {};
});

const ZONES: Listing<Ec2.AvailabilityZone> = {
  idOf: (zone) => zone.ZoneName,
  filters: {
    "group-name": (zone) => zone.GroupName,
    "opt-in-status": (zone) => zone.OptInStatus,
    "region-name": (zone) => zone.RegionName,
    state: (zone) => zone.State,
    "zone-id": (zone) => zone.ZoneId,
    "zone-name": (zone) => zone.ZoneName,
    "zone-type": (zone) => zone.ZoneType,
  },
};

export const describeAvailabilityZones = inNetwork<"DescribeAvailabilityZones">((input, { scope: { region } }) => {
  const kind = { title: "availability zone", notFound: "InvalidParameterValue" };
  const named = withIds(zonesOf(region), ({ name }) => name, input.ZoneNames, kind);
  const zones = withIds(named, ({ id }) => id, input.ZoneIds, kind).map(
    ({ name, id }): Ec2.AvailabilityZone => ({
      ZoneName: name,
      ZoneId: id,
      RegionName: region,
      GroupName: region,
      NetworkBorderGroup: region,
      ZoneType: "availability-zone",
      State: "available",
      OptInStatus: "opt-in-not-required",
      Messages: [],
    }),
  );
  return { AvailabilityZones: pageOfMatches(zones, ZONES, input).found };
});
