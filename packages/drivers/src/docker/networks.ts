import { BlockList, isIPv4 } from "node:net";
import { z } from "zod";

export const DEFAULT_NETWORK = "bridge";

export const Network = z.object({
  IPAM: z.object({
    Config: z.array(z.object({ Subnet: z.string().optional(), Gateway: z.string().optional() })).nullish(),
  }),
});
type Network = z.infer<typeof Network>;

/** The addresses that the engine's host has on a network. A new engine may not report one, which is then the subnet's first. */
export function gatewaysOf({ IPAM }: Network): string[] {
  return (IPAM.Config ?? []).map(
    ({ Gateway, Subnet = "" }) => Gateway || Subnet.replace(/(\d+)\/\d+$/, (_, last) => String(Number(last) + 1)),
  );
}

export function hasAddress({ IPAM }: Network, address: string): boolean {
  const familyOf = (each: string) => (isIPv4(each) ? "ipv4" : "ipv6");
  const subnets = new BlockList();
  for (const { Subnet } of IPAM.Config ?? []) {
    const [first, bits] = Subnet?.split("/") ?? [];
    if (first) subnets.addSubnet(first, Number(bits), familyOf(first));
  }
  return subnets.check(address, familyOf(address));
}
