import { createHash } from "node:crypto";
import { AwsError } from "@slipway/aws-protocol";
import { ALL_BALANCERS, balancers, localPortsOf } from "@slipway/balancer-state";
import type { Transaction } from "@slipway/store";
import type { Context } from "../operations/operation.ts";

/** A port that no balancer has and no other program is using. Two commits cannot both take it. */
export async function chooseLocalPort(tx: Transaction, { settings, storeId, dataPlane }: Context): Promise<number> {
  await tx.guardedSize(ALL_BALANCERS);
  const taken = new Set((await tx.all(balancers, ALL_BALANCERS)).flatMap(localPortsOf));
  const { first, last } = settings.balancerPorts;
  const count = last - first + 1;
  // Each store starts elsewhere, so that one does not take the ports of another that is stopped.
  const start = createHash("sha256").update(storeId).digest().readUInt32BE();
  for (let i = 0; i < count; i++) {
    const port = first + ((start + i) % count);
    if (!taken.has(port) && (await dataPlane.ports.isFree(port))) return port;
  }
  const message = `No port from ${first} to ${last} is free. Delete a load balancer, or widen --balancer-ports.`;
  throw new AwsError("TooManyLoadBalancers", message);
}
