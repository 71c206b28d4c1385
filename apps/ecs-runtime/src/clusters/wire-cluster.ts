import { type Ecs, lastArnSegment } from "@slipway/aws-protocol";
import { type Cluster, countLiveTasks, countServices } from "@slipway/ecs-state";
import type { Reader } from "@slipway/store";

/** What the calls that change a cluster answer with. */
export const STORED_FIELDS: Ecs.ClusterField[] = ["CONFIGURATIONS", "SETTINGS", "TAGS"];

export async function toWireCluster(
  reader: Reader,
  cluster: Cluster,
  include: Ecs.ClusterField[],
): Promise<Ecs.Cluster> {
  const { arn, status, serviceConnectNamespace: namespace } = cluster;
  const [counts, services] = await Promise.all([countLiveTasks(reader, arn), countServices(reader, arn)]);
  return {
    clusterArn: arn,
    clusterName: lastArnSegment(arn),
    status,
    registeredContainerInstancesCount: status === "ACTIVE" ? 1 : 0,
    runningTasksCount: counts.ec2.running + counts.fargate.running,
    pendingTasksCount: counts.ec2.pending + counts.fargate.pending,
    activeServicesCount: services.ec2.active + services.fargate.active,
    capacityProviders: cluster.capacityProviders,
    defaultCapacityProviderStrategy: cluster.defaultCapacityProviderStrategy,
    serviceConnectDefaults: namespace ? { namespace } : undefined,
    attachments: include.includes("ATTACHMENTS") ? [] : undefined,
    configuration: include.includes("CONFIGURATIONS") ? cluster.configuration : undefined,
    settings: include.includes("SETTINGS") ? cluster.settings : [],
    statistics: include.includes("STATISTICS") ? statisticsOf(counts, services) : [],
    tags: include.includes("TAGS") ? cluster.tags : [],
  };
}

function statisticsOf(
  { ec2, fargate }: Awaited<ReturnType<typeof countLiveTasks>>,
  services: Awaited<ReturnType<typeof countServices>>,
): Ecs.KeyValuePair[] {
  return Object.entries({
    runningEC2TasksCount: ec2.running,
    runningFargateTasksCount: fargate.running,
    pendingEC2TasksCount: ec2.pending,
    pendingFargateTasksCount: fargate.pending,
    activeEC2ServiceCount: services.ec2.active,
    activeFargateServiceCount: services.fargate.active,
    drainingEC2ServiceCount: services.ec2.draining,
    drainingFargateServiceCount: services.fargate.draining,
  }).map(([name, count]) => ({ name, value: String(count) }));
}
