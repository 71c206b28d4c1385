import { type Ecs, lastArnSegment, scopeOfArn } from "@slipway/aws-protocol";
import { REGISTRATION_QUEUE } from "@slipway/discovery-state";
import { type Deployment, launchTypeOfSpec, type Service, type Task, taskDefinitions } from "@slipway/ecs-state";
import { readGeneration } from "@slipway/engine-state";
import type { Store, Transaction } from "@slipway/store";
import { spreadOverProviders } from "../clusters/capacity-providers.ts";
import { requireCluster } from "../clusters/find-cluster.ts";
import { planTasks } from "../tasks/plan-tasks.ts";
import { recordTask } from "../tasks/record-task.ts";
import { discoveryFor } from "./cloud-map.ts";
import { aliasesOf } from "./service-connect.ts";

interface Launch {
  service: Service;
  deployment: Deployment;
  taskIds: string[];
  /** The tasks that the service already has. */
  known: Task[];
}

/** Records a deployment's new tasks, as RunTask would. */
export async function launchTasks(tx: Transaction, store: Store, launch: Launch): Promise<void> {
  const { service, deployment, taskIds } = launch;
  const { spec } = deployment;
  const [cluster, revision, generation] = await Promise.all([
    requireCluster(tx, service.clusterArn),
    tx.get(taskDefinitions, spec.taskDefinition),
    readGeneration(tx),
  ]);
  if (!revision) throw new Error(`The task definition ${spec.taskDefinition} is gone.`);
  const request: Ecs.RunTaskRequest = {
    taskDefinition: revision.arn,
    launchType: launchTypeOfSpec(spec),
    platformVersion: spec.platformVersion,
    networkConfiguration: spec.networkConfiguration,
    group: `service:${lastArnSegment(service.arn)}`,
    startedBy: deployment.taskSet?.externalId ?? deployment.id,
  };
  // A service goes on using a definition that has been deregistered.
  const definition = { ...revision.definition, status: "ACTIVE" } as const;
  const { template } = planTasks(request, cluster, { ...revision, definition });
  const providers = providersFor(launch);
  const { connect, serviceRegistry, privateDns } = await discoveryFor(store, scopeOfArn(service.arn), spec, definition);
  for (const [i, id] of taskIds.entries()) {
    recordTask(tx, store, {
      ...template,
      id,
      generation,
      capacityProviderName: providers[i],
      serviceArn: service.arn,
      serviceConnectAliases: aliasesOf(connect, definition),
      serviceConnectNamespace: connect?.namespace,
      serviceRegistry,
      privateDns,
      watchers: serviceRegistry && [{ queue: REGISTRATION_QUEUE, id }],
      enableExecuteCommand: service.settings.enableExecuteCommand,
      tags: tagsFor(service, revision.tags),
    });
  }
}

/** The providers that the deployment lacks, if it is to match its strategy once these tasks run. */
function providersFor({ service, deployment, taskIds, known }: Launch): string[] {
  const own = new Set(
    service.members.filter((each) => each.deploymentId === deployment.id).map(({ taskId }) => taskId),
  );
  const kept = known.filter(({ id, desiredStatus }) => own.has(id) && desiredStatus === "RUNNING");
  const lacking = spreadOverProviders(deployment.spec.capacityProviderStrategy ?? [], kept.length + taskIds.length);
  for (const { capacityProviderName = "" } of kept) {
    const at = lacking.indexOf(capacityProviderName);
    if (at >= 0) lacking.splice(at, 1);
  }
  return lacking;
}

function tagsFor({ arn, clusterArn, settings, tags }: Service, definitionTags: Ecs.Tag[]): Ecs.Tag[] {
  const managed = [
    { key: "aws:ecs:clusterName", value: lastArnSegment(clusterArn) },
    { key: "aws:ecs:serviceName", value: lastArnSegment(arn) },
  ];
  const propagated = { SERVICE: tags, TASK_DEFINITION: definitionTags, NONE: [] }[settings.propagateTags];
  return [...(settings.enableECSManagedTags ? managed : []), ...propagated];
}
