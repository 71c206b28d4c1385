import { ecsErrors, ecsService, openPage } from "@slipway/aws-protocol";
import { containerInstanceArnOf } from "@slipway/ecs-state";
import { clusterArnFrom, requireCluster } from "../clusters/find-cluster.ts";
import { toWireInstance } from "../clusters/wire-instance.ts";
import { pageRequest } from "../listing.ts";
import type { Operation } from "../operation.ts";
import { arnsInCluster, checkDescribeCount, missingFailures } from "../references.ts";

export const listContainerInstances: Operation<"ListContainerInstances"> = async (input, { store, scope }) => {
  const arn = clusterArnFrom(scope, input.cluster);
  // There is never a second page, but a bad size or token is still refused.
  openPage(pageRequest(input, ["container-instances"]));
  const cluster = await store.transact((tx) => requireCluster(tx, arn));
  const matches =
    !input.filter ||
    (await import("../clusters/instance-query.ts")).matchesQuery(input.filter, await toWireInstance(store, cluster));
  const listed = matches && cluster.status === "ACTIVE" && (input.status ?? "ACTIVE") === "ACTIVE";
  return { containerInstanceArns: listed ? [containerInstanceArnOf(arn)] : [] };
};

export const describeContainerInstances: Operation<"DescribeContainerInstances"> = async (input, { store, scope }) => {
  checkDescribeCount("Container instances", input.containerInstances);
  const arn = clusterArnFrom(scope, input.cluster);
  const cluster = await store.transact((tx) => requireCluster(tx, arn));
  const asked = arnsInCluster(arn, "container-instance", input.containerInstances);
  const instanceArn = containerInstanceArnOf(arn);
  return {
    containerInstances: asked.includes(instanceArn) ? [await toWireInstance(store, cluster, input.include)] : [],
    failures: missingFailures(asked, [instanceArn]),
  };
};

export const updateContainerInstancesState: Operation<"UpdateContainerInstancesState"> = async (input, context) => {
  if (input.status === "DRAINING") {
    throw ecsService.notBuilt("Slipway cannot drain a cluster's one container instance: its tasks have nowhere to go.");
  }
  if (input.status !== "ACTIVE") throw ecsErrors.invalidParameter("The status must be ACTIVE or DRAINING.");
  return describeContainerInstances(input, context);
};
