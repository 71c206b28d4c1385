import { type Ecs, ecsErrors, formatArn, parseArn, scopeOfArn } from "@slipway/aws-protocol";
import { arnUnderCluster, asTaskSet, beginDeployment, type Cluster, type Service } from "@slipway/ecs-state";
import type { Transaction } from "@slipway/store";
import { addTags } from "../tags.ts";
import { configureService, defaultSettings } from "./configure-service.ts";
import { nextDeployment, type RequestMoment } from "./next-deployment.ts";
import { EMPTY_SPEC, mergeSpec, resolveSpec } from "./resolve-spec.ts";
import { checkServiceChange } from "./service-rules.ts";

/** Checks a CreateService request, and gives the service to store, with its first deployment. */
export async function newService(
  tx: Transaction,
  cluster: Cluster,
  request: Ecs.CreateServiceRequest,
  moment: RequestMoment,
): Promise<Service> {
  const {
    schedulingStrategy = "REPLICA",
    deploymentController: { type: controller } = { type: "ECS" },
    role,
  } = request;
  if (schedulingStrategy === "REPLICA" && controller !== "EXTERNAL" && request.desiredCount === undefined) {
    throw ecsErrors.invalidParameter("desiredCount is required for a service with the REPLICA scheduling strategy.");
  }
  const service = configureService(
    {
      arn: arnUnderCluster(cluster.arn, "service", request.serviceName),
      clusterArn: cluster.arn,
      status: "ACTIVE",
      createdAtMs: moment.nowMs,
      schedulingStrategy,
      controller,
      desiredCount: 0,
      spec: mergeSpec(EMPTY_SPEC, request, cluster),
      settings: defaultSettings(schedulingStrategy, request),
      roleArn: role && !parseArn(role) ? formatArn("iam", scopeOfArn(cluster.arn), `role/${role}`) : role || undefined,
      tags: addTags([], request.tags),
      deployments: [],
      members: [],
      isSteady: false,
      events: [],
    },
    request,
  );
  if (controller === "EXTERNAL") {
    if (request.taskDefinition) {
      throw ecsErrors.invalidParameter("With the EXTERNAL deployment controller, task sets name the task definition.");
    }
    checkServiceChange({ request, service });
    return service;
  }
  const { spec, definition } = await resolveSpec(tx, cluster, service.spec, { ...service, spec: EMPTY_SPEC });
  checkServiceChange({ request, service, definition });
  const deployment = await nextDeployment(tx, service, { spec, definition }, moment);
  if (controller === "ECS") return beginDeployment(service, deployment);
  return { ...service, spec, deployments: [asTaskSet(deployment, { status: "PRIMARY", percent: 100, tags: [] })] };
}
