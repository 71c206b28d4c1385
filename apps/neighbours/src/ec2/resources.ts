import { refusal, type Scope, scopeKey } from "@slipway/aws-protocol";
import { ec2Service } from "@slipway/aws-protocol/ec2";
import { defineCollection, joinKey } from "@slipway/store";
import { z } from "zod";
import { scopeSchema } from "../scope-schema.ts";
import { tagsSchema } from "../tags.ts";

export const invalidValue = refusal("InvalidParameterValue");
export const missingParameter = refusal("MissingParameter");

const resource = <Kind extends string, Fields extends z.ZodRawShape>(kind: Kind, fields: Fields) =>
  z.object({ kind: z.literal(kind), id: z.string(), tags: tagsSchema, ...fields });

/** What a rule lets through. It has exactly one of the last four. */
const permissionSchema = z.object({
  protocol: z.string(),
  fromPort: z.number(),
  toPort: z.number(),
  description: z.string().optional(),
  cidrIpv4: z.string().optional(),
  cidrIpv6: z.string().optional(),
  prefixListId: z.string().optional(),
  peerGroupId: z.string().optional(),
});
export type Permission = z.infer<typeof permissionSchema>;

/** The kinds are EC2's own names for them in tag specifications. */
const resourceSchema = z.discriminatedUnion("kind", [
  resource("vpc", {
    cidr: z.string(),
    isDefault: z.boolean(),
    tenancy: ec2Service.shape("Tenancy"),
    dnsSupport: z.boolean(),
    dnsHostnames: z.boolean(),
    usageMetrics: z.boolean(),
    dhcpOptionsId: z.string().optional(),
  }),
  resource("subnet", {
    vpcId: z.string(),
    cidr: z.string(),
    zone: z.string(),
    isDefault: z.boolean(),
    mapsPublicIp: z.boolean(),
    dnsNames: ec2Service.shape("PrivateDnsNameOptionsOnLaunch").optional(),
    route: z.object({ associationId: z.string(), tableId: z.string() }).optional(),
    /** Absent until it has left its VPC's default one. */
    acl: z.object({ associationId: z.string(), aclId: z.string() }).optional(),
  }),
  resource("security-group", { vpcId: z.string(), name: z.string(), description: z.string() }),
  resource("security-group-rule", { groupId: z.string(), isEgress: z.boolean(), permission: permissionSchema }),
  resource("internet-gateway", { vpcId: z.string().optional() }),
  resource("elastic-ip", { publicIp: z.string() }),
  resource("natgateway", {
    vpcId: z.string(),
    subnetId: z.string(),
    privateIp: z.string(),
    allocationId: z.string().optional(),
    clientToken: z.string().optional(),
  }),
  resource("route-table", {
    vpcId: z.string(),
    isMain: z.boolean(),
    clientToken: z.string().optional(),
    routes: z.array(ec2Service.shape("Route")),
  }),
  resource("network-acl", {
    vpcId: z.string(),
    clientToken: z.string().optional(),
    entries: z.array(ec2Service.shape("NetworkAclEntry")),
  }),
  resource("dhcp-options", { options: z.array(z.object({ key: z.string(), values: z.array(z.string()) })) }),
  resource("vpc-endpoint", {
    vpcId: z.string(),
    type: ec2Service.shape("VpcEndpointType"),
    serviceName: z.string(),
    policy: z.string().optional(),
    tableIds: z.array(z.string()),
    subnetIds: z.array(z.string()),
    groupIds: z.array(z.string()),
    hasPrivateDns: z.boolean(),
    dnsOptions: ec2Service.shape("DnsOptions").optional(),
    clientToken: z.string().optional(),
    createdAtMs: z.number(),
  }),
]);

export type Resource = z.infer<typeof resourceSchema>;
export type Kind = Resource["kind"];
export type Of<K extends Kind> = Extract<Resource, { kind: K }>;

export const KINDS: Record<Kind, { prefix: string; title: string; notFound: string }> = {
  vpc: { prefix: "vpc", title: "vpc ID", notFound: "InvalidVpcID.NotFound" },
  subnet: { prefix: "subnet", title: "subnet ID", notFound: "InvalidSubnetID.NotFound" },
  "security-group": { prefix: "sg", title: "security group", notFound: "InvalidGroup.NotFound" },
  "security-group-rule": {
    prefix: "sgr",
    title: "security group rule ID",
    notFound: "InvalidSecurityGroupRuleId.NotFound",
  },
  "internet-gateway": { prefix: "igw", title: "internetGateway ID", notFound: "InvalidInternetGatewayID.NotFound" },
  "elastic-ip": { prefix: "eipalloc", title: "allocation ID", notFound: "InvalidAllocationID.NotFound" },
  natgateway: { prefix: "nat", title: "NAT gateway", notFound: "NatGatewayNotFound" },
  "route-table": { prefix: "rtb", title: "routeTable ID", notFound: "InvalidRouteTableID.NotFound" },
  "network-acl": { prefix: "acl", title: "networkAcl ID", notFound: "InvalidNetworkAclID.NotFound" },
  "dhcp-options": { prefix: "dopt", title: "dhcpOption ID", notFound: "InvalidDhcpOptionID.NotFound" },
  "vpc-endpoint": { prefix: "vpce", title: "Vpc Endpoint Id", notFound: "InvalidVpcEndpointId.NotFound" },
};

export const doesNotExist = ({ title, notFound }: { title: string; notFound: string }, id: string) =>
  refusal(notFound)(`The ${title} '${id}' does not exist`);

export const resourcesIn = (scope: Scope) => joinKey("ec2-resources", scopeKey(scope));

export const storedResources = defineCollection({
  name: "ec2-resource",
  schema: z.object({ scope: scopeSchema, resource: resourceSchema }),
  idOf: ({ scope, resource }) => joinKey(scopeKey(scope), resource.id),
  indexes: ({ scope }) => [{ index: resourcesIn(scope) }],
});

/** Says that a region has been given its default VPC. Each change rewrites it, which puts changes in one order. */
export const regions = defineCollection({
  name: "ec2-region",
  schema: z.object({ key: z.string() }),
  idOf: ({ key }) => key,
});
