import { expect, it } from "vitest";
import { firstFreeAddress, readIpv4Block, readIpv6Block, readRange } from "./blocks.ts";

it("clears an IPv4 block's host bits, and keeps an IPv6 block as it was sent", () => {
  expect(["10.0.7.9/21", "0.0.0.0/0", "10.0.0.1/32"].map(readIpv4Block)).toEqual([
    "10.0.0.0/21",
    "0.0.0.0/0",
    "10.0.0.1/32",
  ]);
  expect(["::/0", "2001:db8:0::/56"].map(readIpv6Block)).toEqual(["::/0", "2001:db8:0::/56"]);
});

it.each([
  "",
  "10.0.0.0",
  "10.0.0.0/33",
  "10.0.0.256/24",
  "010.0.0.0/8",
  "10.0.0.0/8/8",
  "::1",
  "::/129",
  "fe80::%eth0/64",
])("refuses %j as malformed", (text) => {
  for (const read of [readIpv4Block, readIpv6Block])
    expect(() => read(text)).toThrow(`CIDR block ${text} is malformed`);
});

it("finds the first free address across an octet's end", () => {
  const start = readRange("10.0.0.0/16", "InvalidVpc.Range").offset(254);
  expect(firstFreeAddress(start, new Set(["10.0.0.254", "10.0.0.255"]))).toBe("10.0.1.0");
});
