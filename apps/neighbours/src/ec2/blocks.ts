import { refusal } from "@slipway/aws-protocol";
import { Address4, Address6 } from "ip-address";
import { invalidValue, missingParameter } from "./resources.ts";

function checkBlock(text: string, family: typeof Address4 | typeof Address6): void {
  // The library also takes a bare address, and one with a zone.
  if (!/^[^%]+\/\d+$/.test(text) || !family.isValid(text)) throw invalidValue(`CIDR block ${text} is malformed`);
}

/** EC2 clears the host bits of a block that has them. */
export function readIpv4Block(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  checkBlock(text, Address4);
  return new Address4(text).networkForm();
}

export function readIpv6Block(text: string | undefined): string | undefined {
  if (text !== undefined) checkBlock(text, Address6);
  return text;
}

/** The addresses of a VPC or a subnet. */
export function readRange(text: string | undefined, rangeCode: string): Address4 {
  if (text === undefined) throw missingParameter("The request must contain the parameter cidrBlock");
  checkBlock(text, Address4);
  const range = new Address4(text);
  if (range.subnetMask < 16 || range.subnetMask > 28) throw refusal(rangeCode)(`The CIDR '${text}' is invalid.`);
  return range;
}

/** The first address that is not taken, from `start` on. */
export function firstFreeAddress(start: Address4, taken: Set<string>): string {
  let address = start;
  while (taken.has(address.correctForm())) address = address.offset(1);
  return address.correctForm();
}
