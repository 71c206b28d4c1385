import { type Ec2, formatArn, refusal } from "@slipway/aws-protocol";
import { chosen, type Listing, pageOfMatches } from "./describe.ts";
import { inNetwork } from "./in-network.ts";
import type { Network } from "./network.ts";
import {
  checkDescription,
  type PermissionsRequest,
  permissionKey,
  readPermission,
  readPermissions,
  requireGroup,
  rulesOf,
} from "./permissions.ts";
import { doesNotExist, KINDS, type Of, type Permission } from "./resources.ts";

type Rule = Of<"security-group-rule">;

function toWire({ scope }: Network, { id, groupId, isEgress, permission, tags }: Rule): Ec2.SecurityGroupRule {
  const { peerGroupId } = permission;
  return {
    SecurityGroupRuleId: id,
    SecurityGroupRuleArn: formatArn("ec2", scope, `security-group-rule/${id}`),
    GroupId: groupId,
    GroupOwnerId: scope.account,
    IsEgress: isEgress,
    IpProtocol: permission.protocol,
    FromPort: permission.fromPort,
    ToPort: permission.toPort,
    CidrIpv4: permission.cidrIpv4,
    CidrIpv6: permission.cidrIpv6,
    PrefixListId: permission.prefixListId,
    ReferencedGroupInfo: peerGroupId ? { GroupId: peerGroupId, UserId: scope.account } : undefined,
    Description: permission.description,
    Tags: tags,
  };
}

const LISTING: Listing<Ec2.SecurityGroupRule> = {
  idOf: (rule) => rule.SecurityGroupRuleId,
  tagsOf: (rule) => rule.Tags,
  filters: { "group-id": (rule) => rule.GroupId, "security-group-rule-id": (rule) => rule.SecurityGroupRuleId },
};

function findSame(network: Network, groupId: string, isEgress: boolean, wanted: Permission): Rule | undefined {
  const key = permissionKey(wanted);
  return rulesOf(network, groupId, isEgress).find(({ permission }) => permissionKey(permission) === key);
}

function putRule(network: Network, rule: Rule): Rule {
  const same = findSame(network, rule.groupId, rule.isEgress, rule.permission);
  if (!same || same.id === rule.id) return network.put(rule);
  throw refusal("InvalidPermission.Duplicate")(
    `the specified rule "${permissionKey(rule.permission)}, ALLOW" already exists`,
  );
}

function requireRule(network: Network, groupId: string, id = ""): Rule {
  const rule = network.find("security-group-rule", id);
  if (rule?.groupId !== groupId) throw doesNotExist(KINDS["security-group-rule"], id);
  return rule;
}

/** The rules that a request names by their permissions, each with the description that the request gave. */
function namedRules(
  network: Network,
  group: Of<"security-group">,
  isEgress: boolean,
  input: PermissionsRequest,
): Rule[] {
  return readPermissions(network, group.vpcId, input).map((permission) => {
    const rule = findSame(network, group.id, isEgress, permission);
    if (!rule) throw refusal("InvalidPermission.NotFound")("The specified rule does not exist in this security group.");
    return { ...rule, permission };
  });
}

const authorize = (isEgress: boolean) => (input: Ec2.AuthorizeSecurityGroupIngressRequest, network: Network) => {
  const { id: groupId, vpcId } = requireGroup(network, input);
  const rules = readPermissions(network, vpcId, input).map((permission) =>
    putRule(network, {
      ...network.identify("security-group-rule", input.TagSpecifications),
      groupId,
      isEgress,
      permission,
    }),
  );
  return { Return: true, SecurityGroupRules: rules.map((rule) => toWire(network, rule)) };
};

const revoke = (isEgress: boolean) => (input: Ec2.RevokeSecurityGroupIngressRequest, network: Network) => {
  const group = requireGroup(network, input);
  const rules =
    input.SecurityGroupRuleIds?.map((id) => requireRule(network, group.id, id)) ??
    namedRules(network, group, isEgress, input);
  network.delete(...rules);
  const revoked = rules.map((rule) => ({ ...toWire(network, rule), ReferencedGroupId: rule.permission.peerGroupId }));
  return { Return: true, RevokedSecurityGroupRules: revoked };
};

const redescribe =
  (isEgress: boolean) => (input: Ec2.UpdateSecurityGroupRuleDescriptionsIngressRequest, network: Network) => {
    const group = requireGroup(network, input);
    const byId = input.SecurityGroupRuleDescriptions?.map(({ SecurityGroupRuleId, Description }) => {
      const rule = requireRule(network, group.id, SecurityGroupRuleId);
      return { ...rule, permission: { ...rule.permission, description: checkDescription(Description) } };
    });
    for (const rule of byId ?? namedRules(network, group, isEgress, input)) network.put(rule);
    return { Return: true };
  };

export const authorizeSecurityGroupIngress = inNetwork<"AuthorizeSecurityGroupIngress">(authorize(false));
export const authorizeSecurityGroupEgress = inNetwork<"AuthorizeSecurityGroupEgress">(authorize(true));
export const revokeSecurityGroupIngress = inNetwork<"RevokeSecurityGroupIngress">(revoke(false));
export const revokeSecurityGroupEgress = inNetwork<"RevokeSecurityGroupEgress">(revoke(true));
export const updateSecurityGroupRuleDescriptionsIngress = inNetwork<"UpdateSecurityGroupRuleDescriptionsIngress">(
  redescribe(false),
);
export const updateSecurityGroupRuleDescriptionsEgress = inNetwork<"UpdateSecurityGroupRuleDescriptionsEgress">(
  redescribe(true),
);

export const modifySecurityGroupRules = inNetwork<"ModifySecurityGroupRules">((input, network) => {
  const group = requireGroup(network, input);
  for (const { SecurityGroupRuleId, SecurityGroupRule = {} } of input.SecurityGroupRules) {
    const rule = requireRule(network, group.id, SecurityGroupRuleId);
    putRule(network, { ...rule, permission: readPermission(network, SecurityGroupRule) });
  }
  return { Return: true };
});

export const describeSecurityGroupRules = inNetwork<"DescribeSecurityGroupRules">((input, network) => {
  const rules = chosen(network, "security-group-rule", input.SecurityGroupRuleIds).map((rule) => toWire(network, rule));
  const { found, NextToken } = pageOfMatches(rules, LISTING, input);
  return { SecurityGroupRules: found, NextToken };
});
