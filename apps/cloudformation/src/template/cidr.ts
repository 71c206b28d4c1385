import { isIPv4, isIPv6 } from "node:net";

/** The first `count` blocks of `block` that have `hostBits` free bits each. Nothing if they do not fit. */
export function splitCidr(block: string, count: number, hostBits: number): string[] | undefined {
  const [, address = "", length] = /^([^/%]+)\/(\d{1,3})$/.exec(block) ?? [];
  if (!isIPv4(address) && !isIPv6(address)) return undefined;
  const family = isIPv4(address) ? IPV4 : IPV6;
  const freeBits = family.bits - Number(length);
  if (hostBits > freeBits || count > 2 ** (freeBits - hostBits)) return undefined;
  const first = (family.read(address) >> BigInt(freeBits)) << BigInt(freeBits);
  return Array.from(
    { length: count },
    (_, i) => `${family.write(first + (BigInt(i) << BigInt(hostBits)))}/${family.bits - hostBits}`,
  );
}

const IPV4 = {
  bits: 32,
  read: (address: string) => address.split(".").reduce((sum, part) => (sum << 8n) + BigInt(part), 0n),
  write: (address: bigint) => [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 255n).join("."),
};

const shortest = (ipv6: string) => new URL(`http://[${ipv6}]`).hostname.slice(1, -1);

const IPV6 = {
  bits: 128,
  read(address: string) {
    const [head = [], tail = []] = shortest(address)
      .split("::")
      .map((half) => half.split(":").filter(Boolean));
    const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
    return BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`);
  },
  write: (address: bigint) =>
    shortest(
      address
        .toString(16)
        .padStart(32, "0")
        .replace(/.{4}(?!$)/g, "$&:"),
    ),
};
