import { createHash } from "node:crypto";
import { type Ecs, scopeOfArn } from "@slipway/aws-protocol";
import type { Task } from "@slipway/ecs-state";

/** An awsvpc task's network interface. The address is real; the ids follow from the task's. */
export function attachmentOf(task: Task): Ecs.Attachment | undefined {
  const subnetId = task.networkConfiguration?.awsvpcConfiguration?.subnets[0];
  if (subnetId === undefined) return undefined;
  const { privateIpv4Address: address, lastStatus } = task;
  const hash = createHash("sha256").update(task.id).digest("hex");
  const { region } = scopeOfArn(task.clusterArn);
  const domain = region === "us-east-1" ? "ec2.internal" : `${region}.compute.internal`;
  const details = {
    subnetId,
    ...(address && {
      networkInterfaceId: `eni-${task.id.slice(0, 17)}`,
      macAddress: `02${hash.slice(-10).replace(/../g, ":$&")}`,
      privateDnsName: `ip-${address.replaceAll(".", "-")}.${domain}`,
      privateIPv4Address: address,
    }),
  };
  return {
    id: hash.slice(0, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
    type: "ElasticNetworkInterface",
    status: lastStatus === "STOPPED" ? "DELETED" : address ? "ATTACHED" : "PRECREATED",
    details: Object.entries(details).map(([name, value]) => ({ name, value })),
  };
}
