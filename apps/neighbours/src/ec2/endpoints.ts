import { type Ec2, refusal } from "@slipway/aws-protocol";
import type { Ec2Operation } from "../operation.ts";
import { chosen, type Listing, pageOfMatches, withIds } from "./describe.ts";
import { listedServiceNames, prefixListsIn, servicesNamed } from "./endpoint-services.ts";
import { inNetwork, refuseMembers, withNetwork } from "./in-network.ts";
import type { Network } from "./network.ts";
import { doesNotExist, invalidValue, KINDS, type Of } from "./resources.ts";

const FULL_ACCESS = JSON.stringify({ Statement: [{ Action: "*", Effect: "Allow", Principal: "*", Resource: "*" }] });

type Endpoint = Of<"vpc-endpoint">;

function toWire(network: Network, endpoint: Endpoint): Ec2.VpcEndpoint {
  const { id, type } = endpoint;
  const { account, region } = network.scope;
  return {
    VpcEndpointId: id,
    VpcEndpointType: type,
    VpcId: endpoint.vpcId,
    ServiceName: endpoint.serviceName,
    ServiceRegion: region,
    OwnerId: account,
    State: "available",
    PolicyDocument: endpoint.policy ?? FULL_ACCESS,
    RouteTableIds: endpoint.tableIds,
    SubnetIds: endpoint.subnetIds,
    Groups: endpoint.groupIds.map((GroupId) => ({ GroupId, GroupName: network.find("security-group", GroupId)?.name })),
    IpAddressType: "ipv4",
    DnsOptions: endpoint.dnsOptions,
    PrivateDnsEnabled: endpoint.hasPrivateDns,
    RequesterManaged: false,
    NetworkInterfaceIds: [],
    DnsEntries:
      type === "Interface" ? [{ DnsName: `${id}.${region}.vpce.invalid`, HostedZoneId: "ZVPCENDPOINTS" }] : [],
    CreationTimestamp: endpoint.createdAtMs / 1000,
    Tags: endpoint.tags,
  };
}

/** Puts it once all that it names is known to be in its VPC. */
function putEndpoint(network: Network, endpoint: Endpoint): Endpoint {
  const { type, tableIds, subnetIds, groupIds } = endpoint;
  if ((type === "Gateway" ? [...subnetIds, ...groupIds] : tableIds).length > 0)
    throw invalidValue("A Gateway endpoint takes only route tables, and an Interface one only subnets and groups.");
  const foreign = [
    ...tableIds.map((id) => network.require("route-table", id)),
    ...subnetIds.map((id) => network.require("subnet", id)),
    ...groupIds.map((id) => network.require("security-group", id)),
  ].find(({ vpcId }) => vpcId !== endpoint.vpcId);
  if (foreign) throw invalidValue(`${foreign.id} does not belong to ${endpoint.vpcId}.`);
  return network.put(endpoint);
}

function refuseUnbuilt(input: Pick<Ec2.ModifyVpcEndpointRequest, "IpAddressType" | "SubnetConfigurations">): void {
  refuseMembers({ ...input, IpAddressType: (input.IpAddressType ?? "ipv4") !== "ipv4" }, ["IpAddressType"]);
  refuseMembers({ SubnetConfigurations: input.SubnetConfigurations?.length }, ["SubnetConfigurations"]);
}

export const createVpcEndpoint: Ec2Operation<"CreateVpcEndpoint"> = (input, context) =>
  withNetwork(context, input, (network) => {
    refuseUnbuilt(input);
    const { VpcEndpointType: type = "Gateway", ServiceName: serviceName = "", ClientToken } = input;
    const { id: vpcId } = network.require("vpc", input.VpcId);
    const services = servicesNamed(network.scope.region, serviceName);
    if (!services.some(({ ServiceType }) => ServiceType?.[0]?.ServiceType === type))
      throw refusal("InvalidParameter")(`Endpoint type (${type}) does not match available service types.`);
    const defaultGroups = network
      .all("security-group")
      .filter((group) => type === "Interface" && group.vpcId === vpcId && group.name === "default");
    const endpoint =
      network.madeWith("vpc-endpoint", ClientToken) ??
      putEndpoint(network, {
        ...network.identify("vpc-endpoint", input.TagSpecifications),
        vpcId,
        type,
        serviceName,
        policy: input.PolicyDocument,
        tableIds: input.RouteTableIds ?? [],
        subnetIds: input.SubnetIds ?? [],
        groupIds: input.SecurityGroupIds ?? defaultGroups.map(({ id }) => id),
        hasPrivateDns: input.PrivateDnsEnabled ?? type === "Interface",
        dnsOptions: input.DnsOptions,
        clientToken: ClientToken,
        createdAtMs: context.store.nowMs(),
      });
    return { VpcEndpoint: toWire(network, endpoint), ClientToken };
  });

const edited = (ids: string[], added: string[] = [], removed: string[] = []) => [
  ...new Set([...ids.filter((id) => !removed.includes(id)), ...added]),
];

export const modifyVpcEndpoint = inNetwork<"ModifyVpcEndpoint">((input, network) => {
  refuseUnbuilt(input);
  const endpoint = network.require("vpc-endpoint", input.VpcEndpointId);
  putEndpoint(network, {
    ...endpoint,
    policy: input.ResetPolicy ? undefined : (input.PolicyDocument ?? endpoint.policy),
    tableIds: edited(endpoint.tableIds, input.AddRouteTableIds, input.RemoveRouteTableIds),
    subnetIds: edited(endpoint.subnetIds, input.AddSubnetIds, input.RemoveSubnetIds),
    groupIds: edited(endpoint.groupIds, input.AddSecurityGroupIds, input.RemoveSecurityGroupIds),
    hasPrivateDns: input.PrivateDnsEnabled ?? endpoint.hasPrivateDns,
    dnsOptions: input.DnsOptions ?? endpoint.dnsOptions,
  });
  return { Return: true };
});

export const deleteVpcEndpoints = inNetwork<"DeleteVpcEndpoints">(({ VpcEndpointIds }, network) => {
  const missing = VpcEndpointIds.filter((id) => !network.find("vpc-endpoint", id));
  network.delete(...VpcEndpointIds.flatMap((id) => network.find("vpc-endpoint", id) ?? []));
  const Unsuccessful = missing.map((ResourceId) => ({
    ResourceId,
    Error: { Code: "InvalidVpcEndpoint.NotFound", Message: doesNotExist(KINDS["vpc-endpoint"], ResourceId).message },
  }));
  return { Unsuccessful };
});

const ENDPOINTS: Listing<Ec2.VpcEndpoint> = {
  idOf: (endpoint) => endpoint.VpcEndpointId,
  tagsOf: (endpoint) => endpoint.Tags,
  filters: {
    "service-name": (endpoint) => endpoint.ServiceName,
    "vpc-id": (endpoint) => endpoint.VpcId,
    "vpc-endpoint-id": (endpoint) => endpoint.VpcEndpointId,
    "vpc-endpoint-state": (endpoint) => endpoint.State,
    "vpc-endpoint-type": (endpoint) => endpoint.VpcEndpointType,
  },
};

export const describeVpcEndpoints = inNetwork<"DescribeVpcEndpoints">((input, network) => {
  const endpoints = chosen(network, "vpc-endpoint", input.VpcEndpointIds).map((each) => toWire(network, each));
  const { found, NextToken } = pageOfMatches(endpoints, ENDPOINTS, input);
  return { VpcEndpoints: found, NextToken };
});

const SERVICES: Listing<Ec2.ServiceDetail> = {
  idOf: (service) => service.ServiceId,
  filters: {
    owner: (service) => service.Owner,
    "service-name": (service) => service.ServiceName,
    "service-type": (service) => service.ServiceType?.map(({ ServiceType }) => ServiceType),
  },
};

export const describeVpcEndpointServices = inNetwork<"DescribeVpcEndpointServices">((input, { scope: { region } }) => {
  const names = input.ServiceNames?.length ? input.ServiceNames : listedServiceNames(region);
  const services = [...new Set(names)].flatMap((name) => servicesNamed(region, name));
  const { found, NextToken } = pageOfMatches(services, SERVICES, input);
  return {
    ServiceDetails: found,
    ServiceNames: [...new Set(found.flatMap((each) => each.ServiceName ?? []))],
    NextToken,
  };
});

const PREFIX_LISTS: Listing<Ec2.PrefixList> = {
  idOf: (list) => list.PrefixListId,
  filters: { "prefix-list-id": (list) => list.PrefixListId, "prefix-list-name": (list) => list.PrefixListName },
};

export const describePrefixLists = inNetwork<"DescribePrefixLists">((input, { scope }) => {
  const kind = { title: "prefix list ID", notFound: "InvalidPrefixListId.NotFound" };
  const lists = withIds(prefixListsIn(scope.region), PREFIX_LISTS.idOf, input.PrefixListIds, kind);
  const { found, NextToken } = pageOfMatches(lists, PREFIX_LISTS, input);
  return { PrefixLists: found, NextToken };
});
