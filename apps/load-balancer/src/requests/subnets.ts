import { createClient, type Elb, type Endpoint, type Scope } from "@slipway/aws-protocol";
import { ec2Service } from "@slipway/aws-protocol/ec2";
import type { Balancer } from "@slipway/balancer-state";
import { invalid, invalidConfiguration } from "../errors.ts";

const MADE_UP_VPC = "vpc-00000000000000000";
const ZONE_LETTERS = "abcdef";

type Request = Pick<Elb.SetSubnetsInput, "Subnets" | "SubnetMappings">;

/** A subnet that EC2 knows gives its zone and VPC. A made-up one gets a zone of its own. */
export async function placeInSubnets(
  { Subnets = [], SubnetMappings = [] }: Request,
  type: Balancer["type"],
  { gateway, scope }: { gateway: Endpoint; scope: Scope },
): Promise<Pick<Balancer, "vpcId" | "zones">> {
  if (Subnets.length > 0 && SubnetMappings.length > 0) {
    throw invalid("You can specify either subnets or subnet mappings, not both");
  }
  const mappings: Elb.SubnetMapping[] = [...Subnets.map((SubnetId) => ({ SubnetId })), ...SubnetMappings];
  const ids = [...new Set(mappings.flatMap(({ SubnetId }) => SubnetId || []))];
  if (type === "application" && ids.length < 2) {
    throw invalid("At least two subnets in two different Availability Zones must be specified");
  }
  if (ids.length === 0) throw invalid("At least one subnet must be specified");

  const { Subnets: all = [] } = await createClient(ec2Service, gateway)(scope, "DescribeSubnets", {});
  const known = all.filter(({ SubnetId = "" }) => ids.includes(SubnetId));
  const usedZones = new Set(known.map(({ AvailabilityZone }) => AvailabilityZone));
  if (usedZones.size < known.length) {
    throw invalidConfiguration("A load balancer cannot be attached to multiple subnets in the same Availability Zone");
  }
  if (new Set(known.map(({ VpcId }) => VpcId)).size > 1) throw invalid("All subnets must belong to the same VPC");
  const freeZones = [...ZONE_LETTERS].map((letter) => scope.region + letter).filter((zone) => !usedZones.has(zone));
  const zones = ids.map((id) => {
    const { SubnetId: _, ...address } = mappings.find(({ SubnetId }) => SubnetId === id) ?? {};
    return {
      SubnetId: id,
      ZoneName: known.find(({ SubnetId }) => SubnetId === id)?.AvailabilityZone ?? freeZones.shift(),
      LoadBalancerAddresses: Object.keys(address).length > 0 ? [address] : [],
    };
  });
  return { vpcId: known[0]?.VpcId ?? MADE_UP_VPC, zones };
}
