import { type Ec2, formatArn, refusal } from "@slipway/aws-protocol";
import { addGroup } from "./defaults.ts";
import { chosen, type Listing, pageOfMatches } from "./describe.ts";
import { inNetwork } from "./in-network.ts";
import type { Network } from "./network.ts";
import { checkDescription, requireGroup, rulesOf, toWirePermissions } from "./permissions.ts";
import { invalidValue, type Of } from "./resources.ts";

function toWire(network: Network, group: Of<"security-group">): Ec2.SecurityGroup {
  const { scope } = network;
  const permissions = (isEgress: boolean) =>
    toWirePermissions(
      scope.account,
      rulesOf(network, group.id, isEgress).map(({ permission }) => permission),
    );
  return {
    GroupId: group.id,
    GroupName: group.name,
    SecurityGroupArn: formatArn("ec2", scope, `security-group/${group.id}`),
    Description: group.description,
    VpcId: group.vpcId,
    OwnerId: scope.account,
    IpPermissions: permissions(false),
    IpPermissionsEgress: permissions(true),
    Tags: group.tags,
  };
}

const peerIds = (permissions: Ec2.IpPermission[] = []) =>
  permissions.flatMap(({ UserIdGroupPairs = [] }) => UserIdGroupPairs.map(({ GroupId }) => GroupId));

const LISTING: Listing<Ec2.SecurityGroup> = {
  idOf: (group) => group.GroupId,
  tagsOf: (group) => group.Tags,
  filters: {
    "group-id": (group) => group.GroupId,
    "group-name": (group) => group.GroupName,
    description: (group) => group.Description,
    "owner-id": (group) => group.OwnerId,
    "vpc-id": (group) => group.VpcId,
    "ip-permission.group-id": (group) => peerIds(group.IpPermissions),
    "egress.ip-permission.group-id": (group) => peerIds(group.IpPermissionsEgress),
  },
};

export const createSecurityGroup = inNetwork<"CreateSecurityGroup">((input, network) => {
  const { GroupName: name, VpcId } = input;
  const vpc = VpcId ? network.require("vpc", VpcId) : network.all("vpc").find(({ isDefault }) => isDefault);
  if (!vpc) throw refusal("VPCIdNotSpecified")("No default VPC for this user");
  if (!/^(?!sg-).{1,255}$/.test(name))
    throw invalidValue("A group's name has 1 to 255 characters, and may not be in the format sg-*.");
  if (
    network
      .all("security-group")
      .some((other) => other.vpcId === vpc.id && other.name.toLowerCase() === name.toLowerCase())
  ) {
    throw refusal("InvalidGroup.Duplicate")(`The security group '${name}' already exists for VPC '${vpc.id}'`);
  }
  const description = checkDescription(input.Description) ?? "";
  const identity = network.identify("security-group", input.TagSpecifications);
  const { GroupId, SecurityGroupArn, Tags } = toWire(
    network,
    addGroup(network, { ...identity, vpcId: vpc.id, name, description }),
  );
  return { GroupId, SecurityGroupArn, Tags };
});

export const describeSecurityGroups = inNetwork<"DescribeSecurityGroups">((input, network) => {
  const named = (input.GroupNames ?? []).map((GroupName) => requireGroup(network, { GroupName }).id);
  const groups = chosen(network, "security-group", [...(input.GroupIds ?? []), ...named]).map((group) =>
    toWire(network, group),
  );
  const { found, NextToken } = pageOfMatches(groups, LISTING, input);
  return { SecurityGroups: found, NextToken };
});

export const deleteSecurityGroup = inNetwork<"DeleteSecurityGroup">((input, network) => {
  const group = requireGroup(network, input);
  if (group.name === "default")
    throw refusal("CannotDelete")(`the specified group: "${group.id}" name: "default" cannot be deleted by a user`);
  const rules = network.all("security-group-rule");
  if (rules.some(({ groupId, permission }) => groupId !== group.id && permission.peerGroupId === group.id)) {
    throw refusal("DependencyViolation")(`resource ${group.id} has a dependent object`);
  }
  network.delete(group, ...rules.filter(({ groupId }) => groupId === group.id));
  return { Return: true, GroupId: group.id };
});
