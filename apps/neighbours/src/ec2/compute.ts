// What EC2 shows of ECS. Nothing is stored for these: they are read from tasks and clusters.
import { type Ec2, lastArnSegment, sameScope, scopeOfArn } from "@slipway/aws-protocol";
import {
  clusterIndexes,
  clusters,
  containerInstanceArnOf,
  type Task,
  taskArnOf,
  taskIndexes,
  tasks,
} from "@slipway/ecs-state";
import { idsOf } from "@slipway/store";
import type { Ec2Operation } from "../operation.ts";
import { type Listing, pageOfMatches, withIds } from "./describe.ts";
import { withNetwork } from "./in-network.ts";
import type { Network } from "./network.ts";

/** Tasks start in the order of their index, so those that run are at its front. */
const MOST_READ = 5_000;

const interfaceIdOf = (taskId: string) => `eni-${taskId.slice(0, 17)}`;

function interfacesOf(network: Network, task: Task): Ec2.NetworkInterface[] {
  const {
    subnets: [SubnetId] = [],
    securityGroups = [],
    assignPublicIp,
  } = task.networkConfiguration?.awsvpcConfiguration ?? {};
  const { scope } = network;
  if (!SubnetId || !sameScope(scopeOfArn(task.clusterArn), scope)) return [];
  const subnet = network.find("subnet", SubnetId);
  const fallback = network
    .all("security-group")
    .filter(({ vpcId, name }) => vpcId === subnet?.vpcId && name === "default");
  const groupIds = securityGroups.length > 0 ? securityGroups : fallback.map(({ id }) => id);
  const PrivateIpAddress = task.privateIpv4Address;
  // Clients connect to the public address, so it is the one at which the container answers.
  const isPublic = assignPublicIp === "ENABLED" && PrivateIpAddress;
  const Association = isPublic ? { IpOwnerId: "amazon", PublicIp: PrivateIpAddress, PublicDnsName: "" } : undefined;
  return [
    {
      NetworkInterfaceId: interfaceIdOf(task.id),
      Description: taskArnOf(task),
      InterfaceType: "interface",
      Status: "in-use",
      OwnerId: scope.account,
      RequesterManaged: true,
      SubnetId,
      VpcId: subnet?.vpcId,
      AvailabilityZone: subnet?.zone ?? `${scope.region}a`,
      Groups: groupIds.map((GroupId) => ({ GroupId, GroupName: network.find("security-group", GroupId)?.name })),
      Association,
      PrivateIpAddress,
      PrivateIpAddresses: PrivateIpAddress ? [{ Primary: true, PrivateIpAddress, Association }] : [],
      Ipv6Addresses: [],
      TagSet: [],
    },
  ];
}

const INTERFACES: Listing<Ec2.NetworkInterface> = {
  idOf: (each) => each.NetworkInterfaceId,
  filters: {
    "network-interface-id": (each) => each.NetworkInterfaceId,
    "addresses.private-ip-address": (each) => each.PrivateIpAddress,
    "private-ip-address": (each) => each.PrivateIpAddress,
    "association.public-ip": (each) => each.Association?.PublicIp,
    "availability-zone": (each) => each.AvailabilityZone,
    description: (each) => each.Description,
    "group-id": (each) => each.Groups?.map(({ GroupId }) => GroupId),
    "interface-type": (each) => each.InterfaceType,
    "requester-id": (each) => each.RequesterId,
    status: (each) => each.Status,
    "subnet-id": (each) => each.SubnetId,
    "vpc-id": (each) => each.VpcId,
  },
};

export const describeNetworkInterfaces: Ec2Operation<"DescribeNetworkInterfaces"> = async (input, context) => {
  const wanted = new Set(input.NetworkInterfaceIds);
  const liveIds = idsOf(await context.store.scan(taskIndexes.live, { limit: MOST_READ }));
  const live = await context.store.getMany(
    tasks,
    liveIds.filter((id) => wanted.size === 0 || wanted.has(interfaceIdOf(id))),
  );
  return withNetwork(context, input, (network) => {
    const kind = { title: "networkInterface ID", notFound: "InvalidNetworkInterfaceID.NotFound" };
    const all = live.flatMap((task) => interfacesOf(network, task));
    const { found, NextToken } = pageOfMatches(withIds(all, INTERFACES.idOf, [...wanted], kind), INTERFACES, input);
    return { NetworkInterfaces: found, NextToken };
  });
};

const INSTANCES: Listing<Ec2.Instance> = {
  idOf: (instance) => instance.InstanceId,
  filters: {
    "instance-id": (instance) => instance.InstanceId,
    "instance-state-name": (instance) => instance.State?.Name,
    "instance-type": (instance) => instance.InstanceType,
  },
};

/** One for each cluster's implicit container instance. */
export const describeInstances: Ec2Operation<"DescribeInstances"> = async (input, context) => {
  const { store, scope } = context;
  const { items } = await store.page(clusters, clusterIndexes.active(scope), { limit: MOST_READ });
  const all = items.map(
    ({ arn, createdAtMs }): Ec2.Instance => ({
      InstanceId: `i-${lastArnSegment(containerInstanceArnOf(arn)).slice(0, 17)}`,
      InstanceType: "slipway.local",
      State: { Code: 16, Name: "running" },
      Placement: { AvailabilityZone: `${scope.region}a`, Tenancy: "default" },
      LaunchTime: createdAtMs / 1000,
      Tags: [],
    }),
  );
  return withNetwork(context, input, () => {
    const kind = { title: "instance ID", notFound: "InvalidInstanceID.NotFound" };
    const { found, NextToken } = pageOfMatches(withIds(all, INSTANCES.idOf, input.InstanceIds, kind), INSTANCES, input);
    const reserve = (instance: Ec2.Instance) => ({
      ReservationId: instance.InstanceId?.replace("i", "r"),
      OwnerId: scope.account,
      Instances: [instance],
    });
    return { Reservations: found.map(reserve), NextToken };
  });
};
