import type { Ec2 } from "@slipway/aws-protocol";
import { readIpv4Block, readIpv6Block } from "./blocks.ts";
import type { Network } from "./network.ts";
import { doesNotExist, invalidValue, KINDS, missingParameter, type Of, type Permission } from "./resources.ts";

const PROTOCOL_NAMES = new Map([
  ["1", "icmp"],
  ["6", "tcp"],
  ["17", "udp"],
  ["58", "icmpv6"],
  ["all", "-1"],
]);

/** A group by id, or by name in the given VPC or else the default one. */
export function requireGroup(
  network: Network,
  { GroupId, GroupName }: Ec2.GroupIdentifier,
  vpcId?: string,
): Of<"security-group"> {
  if (GroupId) return network.require("security-group", GroupId);
  if (!GroupName) throw missingParameter("The request must contain the parameter groupName or groupId");
  const within = vpcId ?? network.all("vpc").find(({ isDefault }) => isDefault)?.id;
  const group = network.all("security-group").find((each) => each.vpcId === within && each.name === GroupName);
  if (!group) throw doesNotExist(KINDS["security-group"], GroupName);
  return group;
}

function readPorts({ IpProtocol = "", FromPort, ToPort }: Ec2.SecurityGroupRuleRequest) {
  const protocol = PROTOCOL_NAMES.get(IpProtocol.toLowerCase()) ?? IpProtocol.toLowerCase();
  if (protocol === "icmp" || protocol === "icmpv6") return { protocol, fromPort: FromPort ?? -1, toPort: ToPort ?? -1 };
  if (protocol === "tcp" || protocol === "udp") {
    if (FromPort === undefined || ToPort === undefined || FromPort < 0 || FromPort > ToPort || ToPort > 65_535) {
      throw invalidValue("TCP and UDP need a range of ports from 0 to 65535.");
    }
    return { protocol, fromPort: FromPort, toPort: ToPort };
  }
  if (!/^(-1|\d+)$/.test(protocol) || Number(protocol) > 255)
    throw invalidValue(`Invalid value '${IpProtocol}' for IP protocol. Unknown protocol.`);
  return { protocol, fromPort: -1, toPort: -1 };
}

export function readPermission(network: Network, request: Ec2.SecurityGroupRuleRequest): Permission {
  const { CidrIpv4, CidrIpv6, PrefixListId, ReferencedGroupId, Description } = request;
  if ([CidrIpv4, CidrIpv6, PrefixListId, ReferencedGroupId].filter((peer) => peer !== undefined).length !== 1) {
    throw invalidValue("A rule needs exactly one of: a CIDR block, a prefix list and a security group.");
  }
  return {
    ...readPorts(request),
    description: checkDescription(Description),
    cidrIpv4: readIpv4Block(CidrIpv4),
    cidrIpv6: readIpv6Block(CidrIpv6),
    prefixListId: PrefixListId,
    peerGroupId: ReferencedGroupId && network.require("security-group", ReferencedGroupId).id,
  };
}

export function checkDescription(text: string | undefined): string | undefined {
  if (text && text.length > 255) throw invalidValue("A description has at most 255 characters.");
  return text || undefined;
}

export type PermissionsRequest = Omit<Ec2.AuthorizeSecurityGroupIngressRequest, "TagSpecifications">;

/** One for each peer that the request names, whether in `IpPermissions` or in the older flat members. */
export function readPermissions(network: Network, vpcId: string, request: PermissionsRequest): Permission[] {
  const { CidrIp, SourceSecurityGroupName: GroupName } = request;
  const flat = { ...request, IpRanges: CidrIp ? [{ CidrIp }] : [], UserIdGroupPairs: GroupName ? [{ GroupName }] : [] };
  const sent: Ec2.IpPermission[] = request.IpPermissions ?? [flat];
  const permissions = sent.flatMap(({ IpProtocol, FromPort, ToPort, ...peers }) =>
    [
      ...(peers.IpRanges ?? []).map((range) => ({ ...range, CidrIpv4: range.CidrIp })),
      ...(peers.Ipv6Ranges ?? []),
      ...(peers.PrefixListIds ?? []),
      ...(peers.UserIdGroupPairs ?? []).map((pair) => ({
        ...pair,
        ReferencedGroupId: requireGroup(network, pair, vpcId).id,
      })),
    ].map((peer) => readPermission(network, { IpProtocol, FromPort, ToPort, ...peer })),
  );
  if (permissions.length === 0) throw missingParameter("The request must name a source or a destination.");
  return permissions;
}

const portsKey = ({ protocol, fromPort, toPort }: Permission) =>
  `${protocol}, from port: ${fromPort}, to port: ${toPort}`;

/** The same for two permissions that differ only in their descriptions. */
export function permissionKey(permission: Permission): string {
  const { cidrIpv4, cidrIpv6, prefixListId, peerGroupId } = permission;
  return `peer: ${cidrIpv4 ?? cidrIpv6 ?? prefixListId ?? peerGroupId}, ${portsKey(permission)}`;
}

/** Permissions with the same protocol and ports share an entry. */
export function toWirePermissions(account: string, permissions: Permission[]): Ec2.IpPermission[] {
  const entries = new Map<string, Ec2.IpPermission>();
  for (const permission of permissions) {
    const {
      protocol,
      fromPort,
      toPort,
      description: Description,
      cidrIpv4,
      cidrIpv6,
      prefixListId,
      peerGroupId,
    } = permission;
    const entry = entries.get(portsKey(permission)) ?? {
      IpProtocol: protocol,
      ...(/^[a-z]/.test(protocol) && { FromPort: fromPort, ToPort: toPort }),
      IpRanges: [],
      Ipv6Ranges: [],
      PrefixListIds: [],
      UserIdGroupPairs: [],
    };
    entries.set(portsKey(permission), entry);
    if (cidrIpv4) entry.IpRanges?.push({ CidrIp: cidrIpv4, Description });
    if (cidrIpv6) entry.Ipv6Ranges?.push({ CidrIpv6: cidrIpv6, Description });
    if (prefixListId) entry.PrefixListIds?.push({ PrefixListId: prefixListId, Description });
    if (peerGroupId) entry.UserIdGroupPairs?.push({ GroupId: peerGroupId, UserId: account, Description });
  }
  return [...entries.values()];
}

export function rulesOf(network: Network, groupId: string, isEgress: boolean): Of<"security-group-rule">[] {
  return network.all("security-group-rule").filter((rule) => rule.groupId === groupId && rule.isEgress === isEgress);
}
