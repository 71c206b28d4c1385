import { networkInterfaces } from "node:os";

/** A container often has none. */
export const HAS_IPV6_LOOPBACK = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === "::1");
