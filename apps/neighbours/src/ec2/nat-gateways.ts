import { isIPv4 } from "node:net";
import { type Ec2, refusal } from "@slipway/aws-protocol";
import { Address4 } from "ip-address";
import { firstFreeAddress } from "./blocks.ts";
import { chosen, type Listing, pageOfMatches } from "./describe.ts";
import { inNetwork, refuseMembers } from "./in-network.ts";
import { wireAddressOf } from "./nat-address.ts";
import type { Network } from "./network.ts";
import { invalidValue, missingParameter, type Of } from "./resources.ts";

/** AWS keeps a subnet's first four addresses. */
const FIRST_FREE_OFFSET = 4;

function toWire(network: Network, gateway: Of<"natgateway">): Ec2.NatGateway {
  return {
    NatGatewayId: gateway.id,
    SubnetId: gateway.subnetId,
    VpcId: gateway.vpcId,
    State: "available",
    AvailabilityMode: "zonal",
    ConnectivityType: gateway.allocationId ? "public" : "private",
    NatGatewayAddresses: [wireAddressOf(network, gateway)],
    Tags: gateway.tags,
  };
}

const LISTING: Listing<Ec2.NatGateway> = {
  idOf: (gateway) => gateway.NatGatewayId,
  tagsOf: (gateway) => gateway.Tags,
  filters: {
    "nat-gateway-id": (gateway) => gateway.NatGatewayId,
    state: (gateway) => gateway.State,
    "subnet-id": (gateway) => gateway.SubnetId,
    "vpc-id": (gateway) => gateway.VpcId,
  },
};

function freeAddress(network: Network, subnet: Of<"subnet">, wanted: string | undefined): string {
  const range = new Address4(subnet.cidr);
  const taken = new Set(
    network.all("natgateway").flatMap((each) => (each.subnetId === subnet.id ? each.privateIp : [])),
  );
  const address = wanted ?? firstFreeAddress(range.offset(FIRST_FREE_OFFSET), taken);
  if (taken.has(address) || !isIPv4(address) || !new Address4(address).isInSubnet(range)) {
    throw invalidValue(`The address ${address} is not free in the subnet ${subnet.id}.`);
  }
  return address;
}

function checkAllocation(network: Network, input: Ec2.CreateNatGatewayRequest): void {
  const { AllocationId, ConnectivityType = "public" } = input;
  if (ConnectivityType === "private") {
    if (AllocationId) throw invalidValue("A private NAT gateway cannot have an AllocationId.");
    return;
  }
  if (!AllocationId) throw missingParameter("The request must contain the parameter AllocationId");
  network.require("elastic-ip", AllocationId);
  if (network.all("natgateway").some(({ allocationId }) => allocationId === AllocationId)) {
    throw refusal("Resource.AlreadyAssociated")(`Elastic IP address [${AllocationId}] is already associated`);
  }
}

export const createNatGateway = inNetwork<"CreateNatGateway">((input, network) => {
  // A regional gateway names a VPC in place of a subnet.
  refuseMembers(input, [
    "VpcId",
    "AvailabilityZoneAddresses",
    "SecondaryAllocationIds",
    "SecondaryPrivateIpAddresses",
    "SecondaryPrivateIpAddressCount",
  ]);
  const { ClientToken } = input;
  const made = network.all("natgateway").find(({ clientToken }) => ClientToken && clientToken === ClientToken);
  if (made) return { NatGateway: toWire(network, made), ClientToken };
  const subnet = network.require("subnet", input.SubnetId ?? "");
  checkAllocation(network, input);
  const gateway = network.put({
    ...network.identify("natgateway", input.TagSpecifications),
    vpcId: subnet.vpcId,
    subnetId: subnet.id,
    allocationId: input.AllocationId || undefined,
    privateIp: freeAddress(network, subnet, input.PrivateIpAddress),
    clientToken: ClientToken,
  });
  return { NatGateway: toWire(network, gateway), ClientToken };
});

export const describeNatGateways = inNetwork<"DescribeNatGateways">((input, network) => {
  const gateways = chosen(network, "natgateway", input.NatGatewayIds).map((each) => toWire(network, each));
  const { found, NextToken } = pageOfMatches(gateways, LISTING, { ...input, Filters: input.Filter });
  return { NatGateways: found, NextToken };
});

export const deleteNatGateway = inNetwork<"DeleteNatGateway">(({ NatGatewayId }, network) => {
  network.delete(network.require("natgateway", NatGatewayId));
  return { NatGatewayId };
});
