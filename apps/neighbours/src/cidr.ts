import { BlockList, isIP } from "node:net";

export interface Cidr {
  family: "ipv4" | "ipv6";
  address: string;
  prefix: number;
}

export function parseCidr(text: string): Cidr | undefined {
  const [, address = "", digits] = /^([^/%]+)\/(\d{1,3})$/.exec(text) ?? [];
  const [version, prefix] = [isIP(address), Number(digits)];
  if (version === 4 && prefix <= 32) return { family: "ipv4", address: firstAddress(address, prefix), prefix };
  return version === 6 && prefix <= 128 ? { family: "ipv6", address, prefix } : undefined;
}

function firstAddress(address: string, prefix: number): string {
  const hostBits = (i: number) => Math.min(8, Math.max(0, 8 * (i + 1) - prefix));
  return address
    .split(".")
    .map((octet, i) => (Number(octet) >> hostBits(i)) << hostBits(i))
    .join(".");
}

/** The IPv4 address that is `offset` past the block's first. */
export function addressAt({ address }: Cidr, offset: number): string {
  const number = address.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0) + offset;
  return [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join(".");
}

export const formatCidr = ({ address, prefix }: Cidr) => `${address}/${prefix}`;

/** Whether an address is in the block. */
export function addressTest({ family, address, prefix }: Cidr): (other: string) => boolean {
  const range = new BlockList();
  range.addSubnet(address, prefix, family);
  return (other) => isIP(other) !== 0 && range.check(other, family);
}

export const contains = (outer: Cidr, inner: Cidr) => outer.prefix <= inner.prefix && addressTest(outer)(inner.address);
