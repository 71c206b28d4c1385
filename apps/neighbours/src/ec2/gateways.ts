import { type Ec2, refusal } from "@slipway/aws-protocol";
import { chosen, type Listing, pageOfMatches, withIds } from "./describe.ts";
import { inNetwork } from "./in-network.ts";
import type { Network } from "./network.ts";
import type { Of } from "./resources.ts";

function toWire({ scope }: Network, { id, vpcId, tags }: Of<"internet-gateway">): Ec2.InternetGateway {
  // EC2 reports this state, which its model does not list.
  const State = "available" as Ec2.AttachmentStatus;
  return {
    InternetGatewayId: id,
    OwnerId: scope.account,
    Attachments: vpcId ? [{ VpcId: vpcId, State }] : [],
    Tags: tags,
  };
}

const LISTING: Listing<Ec2.InternetGateway> = {
  idOf: (gateway) => gateway.InternetGatewayId,
  tagsOf: (gateway) => gateway.Tags,
  filters: {
    "internet-gateway-id": (gateway) => gateway.InternetGatewayId,
    "attachment.vpc-id": (gateway) => gateway.Attachments?.[0]?.VpcId,
    "attachment.state": (gateway) => gateway.Attachments?.[0]?.State,
    "owner-id": (gateway) => gateway.OwnerId,
  },
};

export const createInternetGateway = inNetwork<"CreateInternetGateway">((input, network) => ({
  InternetGateway: toWire(network, network.put(network.identify("internet-gateway", input.TagSpecifications))),
}));

export const describeInternetGateways = inNetwork<"DescribeInternetGateways">((input, network) => {
  const gateways = chosen(network, "internet-gateway", input.InternetGatewayIds).map((each) => toWire(network, each));
  const { found, NextToken } = pageOfMatches(gateways, LISTING, input);
  return { InternetGateways: found, NextToken };
});

export const attachInternetGateway = inNetwork<"AttachInternetGateway">(({ InternetGatewayId, VpcId }, network) => {
  const gateway = network.require("internet-gateway", InternetGatewayId);
  const { id: vpcId } = network.require("vpc", VpcId);
  const taken = gateway.vpcId ? gateway : network.all("internet-gateway").find((other) => other.vpcId === vpcId);
  if (taken)
    throw refusal("Resource.AlreadyAssociated")(`resource ${taken.id} is already attached to network ${taken.vpcId}`);
  network.put({ ...gateway, vpcId });
  return {};
});

export const detachInternetGateway = inNetwork<"DetachInternetGateway">(({ InternetGatewayId, VpcId }, network) => {
  const gateway = network.require("internet-gateway", InternetGatewayId);
  if (gateway.vpcId !== VpcId)
    throw refusal("Gateway.NotAttached")(`resource ${gateway.id} is not attached to network ${VpcId}`);
  network.put({ ...gateway, vpcId: undefined });
  return {};
});

export const deleteInternetGateway = inNetwork<"DeleteInternetGateway">(({ InternetGatewayId }, network) => {
  const gateway = network.require("internet-gateway", InternetGatewayId);
  if (gateway.vpcId)
    throw refusal("DependencyViolation")(`The internetGateway '${gateway.id}' has dependencies and cannot be deleted.`);
  network.delete(gateway);
  return {};
});

/** None can be made here. The CDK asks for them when it looks up a VPC. */
export const describeVpnGateways = inNetwork<"DescribeVpnGateways">(({ VpnGatewayIds }) => ({
  VpnGateways: withIds([], () => undefined, VpnGatewayIds, {
    title: "vpnGateway ID",
    notFound: "InvalidVpnGatewayID.NotFound",
  }),
}));
