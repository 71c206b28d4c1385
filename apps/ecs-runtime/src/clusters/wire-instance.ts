import type { Ecs } from "@slipway/aws-protocol";
import { type Cluster, containerInstanceArnOf, countLiveTasks, ec2InstanceIdOf } from "@slipway/ecs-state";
import { ECS_RUNTIME, isRuntimeAvailable } from "@slipway/engine-state";
import type { Store } from "@slipway/store";

export const ARCHITECTURE = { name: "ecs.cpu-architecture", value: process.arch === "arm64" ? "arm64" : "x86_64" };
const BUILT_IN_ATTRIBUTES = [{ name: "ecs.os-type", value: "linux" }, ARCHITECTURE];

export const attributesOf = ({ instanceAttributes = [] }: Cluster): Ecs.Attribute[] => [
  ...BUILT_IN_ATTRIBUTES,
  ...instanceAttributes,
];

/** The cluster's implicit container instance, which stands for the container runtime. */
export async function toWireInstance(
  store: Store,
  cluster: Cluster,
  include: Ecs.ContainerInstanceField[] = [],
): Promise<Ecs.ContainerInstance> {
  const arn = containerInstanceArnOf(cluster.arn);
  const [engineAvailable, { ec2 }] = await Promise.all([
    isRuntimeAvailable(store, ECS_RUNTIME, store.nowMs()),
    countLiveTasks(store, cluster.arn),
  ]);
  const health = engineAvailable ? "OK" : "IMPAIRED";
  return {
    containerInstanceArn: arn,
    // No such EC2 instance exists, but clients expect every container instance to name one.
    ec2InstanceId: ec2InstanceIdOf(cluster.arn),
    version: 1,
    status: cluster.status,
    agentConnected: engineAvailable && cluster.status === "ACTIVE",
    runningTasksCount: ec2.running,
    pendingTasksCount: ec2.pending,
    registeredAt: cluster.createdAtMs / 1000,
    // It takes tasks without counting CPU or memory.
    registeredResources: [],
    remainingResources: [],
    attributes: attributesOf(cluster),
    attachments: [],
    tags: include.includes("TAGS") ? (cluster.instanceTags ?? []) : [],
    healthStatus: include.includes("CONTAINER_INSTANCE_HEALTH")
      ? { overallStatus: health, details: [{ type: "CONTAINER_RUNTIME", status: health }] }
      : undefined,
  };
}
