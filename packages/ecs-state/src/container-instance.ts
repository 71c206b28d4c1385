import { createHash } from "node:crypto";
import { lastArnSegment } from "@slipway/aws-protocol";
import { arnUnderCluster } from "./task-arn.ts";

/** Each cluster has one implicit instance, which stands for the container runtime. Nothing is stored for it. */
export function containerInstanceArnOf(clusterArn: string): string {
  const id = createHash("sha256").update(clusterArn).digest("hex").slice(0, 32);
  return arnUnderCluster(clusterArn, "container-instance", id);
}

export const ec2InstanceIdOf = (clusterArn: string) =>
  `i-${lastArnSegment(containerInstanceArnOf(clusterArn)).slice(0, 17)}`;
