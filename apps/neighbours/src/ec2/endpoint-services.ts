// The services of AWS's to which a VPC can have an endpoint.
import { createHash } from "node:crypto";
import { type Ec2, refusal } from "@slipway/aws-protocol";
import { zonesOf } from "./zones.ts";

/** Those that are listed. AWS has hundreds more, so any name of the same form is found when it is asked for. */
const LISTED = `autoscaling batch cloudformation dynamodb ec2 ec2messages ecr.api ecr.dkr ecs ecs-agent ecs-telemetry
  elasticfilesystem elasticloadbalancing events kms lambda logs monitoring s3 secretsmanager servicediscovery sns sqs
  ssm ssmmessages states sts xray`.split(/\s+/);
const WITH_GATEWAYS = ["dynamodb", "s3"];

const prefixIn = (region: string) => `com.amazonaws.${region}.`;
const hashOf = (text: string, length: number) => createHash("sha256").update(text).digest("hex").slice(0, length);

export const listedServiceNames = (region: string) => LISTED.map((service) => prefixIn(region) + service);

/** One for each type of endpoint that it takes. */
export function servicesNamed(region: string, ServiceName: string): Ec2.ServiceDetail[] {
  const service = ServiceName.slice(prefixIn(region).length);
  if (!ServiceName.startsWith(prefixIn(region)) || !/^[a-z][a-z0-9.-]{0,63}$/.test(service))
    throw refusal("InvalidServiceName")(`The Vpc Endpoint Service '${ServiceName}' does not exist`);
  const types: Ec2.ServiceType[] = WITH_GATEWAYS.includes(service) ? ["Gateway", "Interface"] : ["Interface"];
  return types.map((ServiceType) => ({
    ServiceName,
    ServiceId: `vpce-svc-${hashOf(ServiceName + ServiceType, 17)}`,
    ServiceType: [{ ServiceType }],
    ServiceRegion: region,
    AvailabilityZones: zonesOf(region).map(({ name }) => name),
    Owner: "amazon",
    BaseEndpointDnsNames: [`${service}.${region}.vpce.invalid`],
    VpcEndpointPolicySupported: true,
    AcceptanceRequired: false,
    ManagesVpcEndpoints: false,
    SupportedIpAddressTypes: ["ipv4"],
    Tags: [],
  }));
}

/** Their ranges are from the block that is kept for tests. */
export function prefixListsIn(region: string): Ec2.PrefixList[] {
  return WITH_GATEWAYS.map((service, i) => ({
    PrefixListId: `pl-${hashOf(prefixIn(region) + service, 8)}`,
    PrefixListName: prefixIn(region) + service,
    Cidrs: [`198.19.${254 + i}.0/24`],
  }));
}
