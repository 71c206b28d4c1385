import { type Ec2, refusal } from "@slipway/aws-protocol";
import { Address4 } from "ip-address";
import { firstFreeAddress } from "./blocks.ts";
import { chosen, type Listing, pageOfMatches, withIds } from "./describe.ts";
import { inNetwork, refuseMembers } from "./in-network.ts";
import { wireAddressOf } from "./nat-address.ts";
import type { Network } from "./network.ts";
import { missingParameter, type Of } from "./resources.ts";

/** Reserved for tests, so that no Elastic IP is somebody's real address. */
const POOL = new Address4("198.18.0.0/15");

const holderOf = (network: Network, { id }: Of<"elastic-ip">) =>
  network.all("natgateway").find(({ allocationId }) => allocationId === id);

function toWire(network: Network, address: Of<"elastic-ip">): Ec2.Address {
  const holder = holderOf(network, address);
  const use = holder && wireAddressOf(network, holder);
  return {
    AllocationId: address.id,
    PublicIp: address.publicIp,
    Domain: "vpc",
    PublicIpv4Pool: "amazon",
    NetworkBorderGroup: network.scope.region,
    AssociationId: use?.AssociationId,
    NetworkInterfaceId: use?.NetworkInterfaceId,
    PrivateIpAddress: use?.PrivateIp,
    Tags: address.tags,
  };
}

const LISTING: Listing<Ec2.Address> = {
  idOf: (address) => address.AllocationId,
  tagsOf: (address) => address.Tags,
  filters: {
    "allocation-id": (address) => address.AllocationId,
    "association-id": (address) => address.AssociationId,
    domain: (address) => address.Domain,
    "public-ip": (address) => address.PublicIp,
  },
};

export const allocateAddress = inNetwork<"AllocateAddress">((input, network) => {
  refuseMembers(input, ["Address", "CustomerOwnedIpv4Pool", "IpamPoolId"]);
  refuseMembers({ PublicIpv4Pool: input.PublicIpv4Pool?.replace(/^amazon$/, "") }, ["PublicIpv4Pool"]);
  const identity = network.identify("elastic-ip", input.TagSpecifications);
  const taken = new Set(network.all("elastic-ip").map(({ publicIp }) => publicIp));
  const publicIp = firstFreeAddress(POOL.offset(Number.parseInt(identity.id.slice(-4), 16)), taken);
  return toWire(network, network.put({ ...identity, publicIp }));
});

export const describeAddresses = inNetwork<"DescribeAddresses">((input, network) => {
  const all = chosen(network, "elastic-ip", input.AllocationIds).map((address) => toWire(network, address));
  const kind = { title: "address", notFound: "InvalidAddress.NotFound" };
  const named = withIds(all, ({ PublicIp }) => PublicIp, input.PublicIps, kind);
  return { Addresses: pageOfMatches(named, LISTING, input).found };
});

/** The only attribute is a reverse DNS record, which no address has here. Terraform asks for it. */
export const describeAddressesAttribute = inNetwork<"DescribeAddressesAttribute">((input, network) => ({
  Addresses: chosen(network, "elastic-ip", input.AllocationIds).map(({ id, publicIp }) => ({
    AllocationId: id,
    PublicIp: publicIp,
  })),
}));

/** Only NAT gateways hold addresses, and they never let go. Terraform calls it after it has deleted one. */
export const disassociateAddress = inNetwork<"DisassociateAddress">(({ AssociationId }, network) => {
  if (!AssociationId) throw missingParameter("The request must contain the parameter AssociationId");
  if (network.all("elastic-ip").some((address) => toWire(network, address).AssociationId === AssociationId)) {
    throw refusal("AuthFailure")("A NAT gateway's address cannot be disassociated. Delete the gateway.");
  }
  throw refusal("InvalidAssociationID.NotFound")(`The association ID '${AssociationId}' does not exist`);
});

export const releaseAddress = inNetwork<"ReleaseAddress">(({ AllocationId }, network) => {
  if (!AllocationId) throw missingParameter("The request must contain the parameter AllocationId");
  const address = network.require("elastic-ip", AllocationId);
  if (holderOf(network, address)) throw refusal("InvalidIPAddress.InUse")(`Address ${address.publicIp} is in use.`);
  network.delete(address);
  return {};
});
