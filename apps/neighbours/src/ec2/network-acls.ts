import { type Ec2, refusal } from "@slipway/aws-protocol";
import { readIpv4Block, readIpv6Block } from "./blocks.ts";
import { defaultAclIdOf } from "./defaults.ts";
import { chosen, type Listing, pageOfMatches } from "./describe.ts";
import { inNetwork } from "./in-network.ts";
import type { Network } from "./network.ts";
import { invalidValue, type Of } from "./resources.ts";

/** The rule that ends every list, and cannot be changed. */
const DENY_ALL = { RuleNumber: 32_767, Protocol: "-1", RuleAction: "deny", CidrBlock: "0.0.0.0/0" } as const;
const MOST_ENTRIES = 80;
const PROTOCOL_NUMBERS = new Map(Object.entries({ all: "-1", icmp: "1", tcp: "6", udp: "17" }));

type Acl = Of<"network-acl">;
type EntryKey = Pick<Ec2.NetworkAclEntry, "RuleNumber" | "Egress">;

const isDefault = ({ id, vpcId }: Acl) => id === defaultAclIdOf(vpcId);

const associationOf = ({ id, vpcId, acl }: Of<"subnet">) =>
  acl ?? { associationId: id.replace("subnet", "aclassoc"), aclId: defaultAclIdOf(vpcId) };

const subnetsOn = (network: Network, acl: Acl) =>
  network.all("subnet").filter((subnet) => associationOf(subnet).aclId === acl.id);

function toWire(network: Network, acl: Acl): Ec2.NetworkAcl {
  return {
    NetworkAclId: acl.id,
    VpcId: acl.vpcId,
    OwnerId: network.scope.account,
    IsDefault: isDefault(acl),
    Entries: [...acl.entries, { ...DENY_ALL, Egress: true }, { ...DENY_ALL, Egress: false }],
    Associations: subnetsOn(network, acl).map((subnet) => ({
      NetworkAclAssociationId: associationOf(subnet).associationId,
      NetworkAclId: acl.id,
      SubnetId: subnet.id,
    })),
    Tags: acl.tags,
  };
}

const LISTING: Listing<Ec2.NetworkAcl> = {
  idOf: (acl) => acl.NetworkAclId,
  tagsOf: (acl) => acl.Tags,
  filters: {
    "network-acl-id": (acl) => acl.NetworkAclId,
    "vpc-id": (acl) => acl.VpcId,
    "owner-id": (acl) => acl.OwnerId,
    default: (acl) => acl.IsDefault,
    "association.association-id": (acl) => acl.Associations?.map((each) => each.NetworkAclAssociationId),
    "association.subnet-id": (acl) => acl.Associations?.map((each) => each.SubnetId),
    "entry.egress": (acl) => acl.Entries?.map((entry) => entry.Egress),
    "entry.rule-number": (acl) => acl.Entries?.map((entry) => entry.RuleNumber),
  },
};

export const createNetworkAcl = inNetwork<"CreateNetworkAcl">(({ VpcId, ClientToken, TagSpecifications }, network) => {
  const { id: vpcId } = network.require("vpc", VpcId);
  const acl =
    network.madeWith("network-acl", ClientToken) ??
    network.put({
      ...network.identify("network-acl", TagSpecifications),
      vpcId,
      clientToken: ClientToken,
      entries: [],
    });
  return { NetworkAcl: toWire(network, acl), ClientToken };
});

export const describeNetworkAcls = inNetwork<"DescribeNetworkAcls">((input, network) => {
  const acls = chosen(network, "network-acl", input.NetworkAclIds).map((acl) => toWire(network, acl));
  const { found, NextToken } = pageOfMatches(acls, LISTING, input);
  return { NetworkAcls: found, NextToken };
});

export const deleteNetworkAcl = inNetwork<"DeleteNetworkAcl">(({ NetworkAclId }, network) => {
  const acl = network.require("network-acl", NetworkAclId);
  if (isDefault(acl)) throw invalidValue(`cannot delete default network ACL ${acl.id}`);
  if (subnetsOn(network, acl).length > 0)
    throw refusal("DependencyViolation")(`The networkAcl '${acl.id}' has dependencies and cannot be deleted.`);
  network.delete(acl);
  return {};
});

export const replaceNetworkAclAssociation = inNetwork<"ReplaceNetworkAclAssociation">((input, network) => {
  const acl = network.require("network-acl", input.NetworkAclId);
  const subnet = network.all("subnet").find((each) => associationOf(each).associationId === input.AssociationId);
  if (!subnet)
    throw refusal("InvalidAssociationID.NotFound")(`The association ID '${input.AssociationId}' does not exist`);
  if (subnet.vpcId !== acl.vpcId)
    throw invalidValue(`Network ACL ${acl.id} and subnet ${subnet.id} belong to different networks`);
  const associationId = network.newId("aclassoc");
  network.put({ ...subnet, acl: { associationId, aclId: acl.id } });
  return { NewAssociationId: associationId };
});

function readEntry(input: Ec2.CreateNetworkAclEntryRequest): Ec2.NetworkAclEntry {
  const { RuleNumber, Protocol, RuleAction, Egress, CidrBlock, Ipv6CidrBlock, PortRange, IcmpTypeCode } = input;
  if (RuleNumber < 1 || RuleNumber >= DENY_ALL.RuleNumber)
    throw invalidValue(`Invalid value '${RuleNumber}' for rule number. It must be from 1 to 32766.`);
  if (!CidrBlock === !Ipv6CidrBlock) throw invalidValue("An entry needs exactly one of CidrBlock and Ipv6CidrBlock.");
  const number = PROTOCOL_NUMBERS.get(Protocol.toLowerCase()) ?? Protocol;
  if (!/^(-1|\d+)$/.test(number) || Number(number) > 255)
    throw invalidValue(`Invalid value '${Protocol}' for protocol.`);
  const hasPorts = number === "6" || number === "17";
  if (hasPorts && !PortRange) throw invalidValue("TCP and UDP need a range of ports.");
  return {
    RuleNumber,
    Protocol: number,
    RuleAction,
    Egress,
    CidrBlock: readIpv4Block(CidrBlock),
    Ipv6CidrBlock: readIpv6Block(Ipv6CidrBlock),
    PortRange: hasPorts ? PortRange : undefined,
    IcmpTypeCode: number === "1" || number === "58" ? IcmpTypeCode : undefined,
  };
}

const isSame = (a: EntryKey, b: EntryKey) => a.RuleNumber === b.RuleNumber && a.Egress === b.Egress;

function entriesBesides({ entries }: Acl, key: EntryKey): Ec2.NetworkAclEntry[] {
  if (entries.some((entry) => isSame(entry, key))) return entries.filter((entry) => !isSame(entry, key));
  throw refusal("InvalidNetworkAclEntry.NotFound")(
    `The network acl entry identified by ${key.RuleNumber} does not exist.`,
  );
}

export const createNetworkAclEntry = inNetwork<"CreateNetworkAclEntry">((input, network) => {
  const acl = network.require("network-acl", input.NetworkAclId);
  if (acl.entries.some((entry) => isSame(entry, input))) {
    const message = `The network acl entry identified by ${input.RuleNumber} already exists.`;
    throw refusal("NetworkAclEntryAlreadyExists")(message);
  }
  if (acl.entries.length >= MOST_ENTRIES)
    throw refusal("NetworkAclEntryLimitExceeded")(`A network ACL has at most ${MOST_ENTRIES} entries.`);
  network.put({ ...acl, entries: [...acl.entries, readEntry(input)] });
  return {};
});

export const replaceNetworkAclEntry = inNetwork<"ReplaceNetworkAclEntry">((input, network) => {
  const acl = network.require("network-acl", input.NetworkAclId);
  network.put({ ...acl, entries: [...entriesBesides(acl, input), readEntry(input)] });
  return {};
});

export const deleteNetworkAclEntry = inNetwork<"DeleteNetworkAclEntry">((input, network) => {
  const acl = network.require("network-acl", input.NetworkAclId);
  network.put({ ...acl, entries: entriesBesides(acl, input) });
  return {};
});
