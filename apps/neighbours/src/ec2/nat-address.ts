import type { Ec2 } from "@slipway/aws-protocol";
import type { Network } from "./network.ts";
import type { Of } from "./resources.ts";

/** A NAT gateway's addresses, as both it and its Elastic IP report them. */
export function wireAddressOf(network: Network, gateway: Of<"natgateway">): Ec2.NatGatewayAddress {
  const { id, allocationId, privateIp } = gateway;
  return {
    AllocationId: allocationId,
    AssociationId: allocationId && id.replace("nat", "eipassoc"),
    NetworkInterfaceId: id.replace("nat", "eni"),
    PrivateIp: privateIp,
    PublicIp: network.find("elastic-ip", allocationId)?.publicIp,
    IsPrimary: true,
    Status: "succeeded",
  };
}
