import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers } from "./service.ts";

export const coverage: ServiceCoverage = {
  title: "EC2",
  handlers,
  notes: [
    {
      storedOnlyOperations: [
        {
          operations: /^(?!Describe(Instances|NetworkInterfaces)$)/,
          reason: "Subnets, routes, network ACLs, endpoints and security groups do not shape tasks' traffic.",
        },
      ],
      refused: {
        "IPv6 ranges of VPCs and subnets, IPAM pools, Outposts and routes to VPC endpoints": "",
        "Regional NAT gateways, their secondary addresses, and address pools": "",
        "VPC endpoints other than `Gateway` and `Interface` ones for AWS's services, and their `SubnetConfigurations`":
          "",
      },
      differences: [
        "Every region has six availability zones, and its default VPC has subnets in the first three.",
        "An account has at most 2,000 EC2 resources in a region, counting each security group rule.",
        "A subnet or security group can be deleted while a task or a VPC endpoint uses it.",
        "A network interface is a live `awsvpc` task's. Its address is the container's, outside the subnet's range. With `assignPublicIp`, that is its public address too.",
        "An Elastic IP is from 198.18.0.0/15 and reaches nothing. A deleted NAT gateway is gone at once.",
        "A VPC endpoint adds no route and has no network interface. Any service name of AWS's form is accepted.",
        "An instance is a cluster's container instance, and has the type `slipway.local`.",
        "Only the common filters are known. Any other is refused by name.",
      ],
    },
  ],
};
