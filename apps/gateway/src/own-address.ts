import { lookup } from "node:dns/promises";
import { networkInterfaces } from "node:os";
import { jsonRoutes, OWN_ADDRESS_ROUTE, type RouteCall } from "@slipway/service";

/** The gateway's IP address that a name leads to, if it does. Under compose only the gateway is on the tasks' network. */
async function ownAddressAt({ param }: RouteCall) {
  const found = await lookup(param("name"), { family: 4 }).catch(() => undefined);
  const own = Object.values(networkInterfaces()).flat();
  return { address: own.find((each) => each?.internal === false && each.address === found?.address)?.address };
}

export const ownAddressRoutes = jsonRoutes({ [`GET /${OWN_ADDRESS_ROUTE}/:name`]: ownAddressAt }, undefined);
