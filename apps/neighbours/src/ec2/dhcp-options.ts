import { type Ec2, refusal } from "@slipway/aws-protocol";
import { chosen, type Listing, pageOfMatches } from "./describe.ts";
import { inNetwork } from "./in-network.ts";
import type { Network } from "./network.ts";
import { invalidValue, type Of } from "./resources.ts";

const KEYS =
  /^(domain-name(-servers)?|ntp-servers|netbios-(name-servers|node-type)|ipv6-address-preferred-lease-time)$/;

function toWire({ scope }: Network, { id, options, tags }: Of<"dhcp-options">): Ec2.DhcpOptions {
  const DhcpConfigurations = options.map(({ key, values }) => ({
    Key: key,
    Values: values.map((Value) => ({ Value })),
  }));
  return { DhcpOptionsId: id, OwnerId: scope.account, DhcpConfigurations, Tags: tags };
}

const LISTING: Listing<Ec2.DhcpOptions> = {
  idOf: (set) => set.DhcpOptionsId,
  tagsOf: (set) => set.Tags,
  filters: {
    "dhcp-options-id": (set) => set.DhcpOptionsId,
    "owner-id": (set) => set.OwnerId,
    key: (set) => set.DhcpConfigurations?.map(({ Key }) => Key),
    value: (set) => set.DhcpConfigurations?.flatMap(({ Values = [] }) => Values.map(({ Value }) => Value)),
  },
};

export const createDhcpOptions = inNetwork<"CreateDhcpOptions">(
  ({ DhcpConfigurations, TagSpecifications }, network) => {
    const options = DhcpConfigurations.map(({ Key: key = "", Values: values = [] }) => ({ key, values }));
    const unknown = options.find(({ key }) => !KEYS.test(key));
    if (unknown) throw invalidValue(`Value (${unknown.key}) for parameter name is invalid. Unknown DHCP option`);
    const set = network.put({ ...network.identify("dhcp-options", TagSpecifications), options });
    return { DhcpOptions: toWire(network, set) };
  },
);

export const describeDhcpOptions = inNetwork<"DescribeDhcpOptions">((input, network) => {
  const sets = chosen(network, "dhcp-options", input.DhcpOptionsIds).map((set) => toWire(network, set));
  const { found, NextToken } = pageOfMatches(sets, LISTING, input);
  return { DhcpOptions: found, NextToken };
});

export const associateDhcpOptions = inNetwork<"AssociateDhcpOptions">(({ VpcId, DhcpOptionsId }, network) => {
  const dhcpOptionsId = DhcpOptionsId === "default" ? undefined : network.require("dhcp-options", DhcpOptionsId).id;
  network.put({ ...network.require("vpc", VpcId), dhcpOptionsId });
  return {};
});

export const deleteDhcpOptions = inNetwork<"DeleteDhcpOptions">(({ DhcpOptionsId }, network) => {
  const set = network.require("dhcp-options", DhcpOptionsId);
  if (network.all("vpc").some(({ dhcpOptionsId }) => dhcpOptionsId === set.id))
    throw refusal("DependencyViolation")(`The dhcpOptions '${set.id}' has dependencies and cannot be deleted.`);
  network.delete(set);
  return {};
});
