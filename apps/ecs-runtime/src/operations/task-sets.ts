import { AwsError, type Ecs, ecsErrors, enforce, type Scope } from "@slipway/aws-protocol";
import { asTaskSet, changeTaskSet, type Deployment, type Service, services } from "@slipway/ecs-state";
import type { Transaction } from "@slipway/store";
import { clusterArnFrom, requireCluster } from "../clusters/find-cluster.ts";
import { checkRange, invalid } from "../input-checks.ts";
import type { Operation } from "../operation.ts";
import { requireActiveService, requireService } from "../services/find-service.ts";
import { nextDeployment } from "../services/next-deployment.ts";
import { requestKeyOf } from "../services/request-key.ts";
import { EMPTY_SPEC, mergeSpec, resolveSpec } from "../services/resolve-spec.ts";
import { arnUnderService } from "../services/service-arns.ts";
import { toWireTaskSets } from "../services/wire-service.ts";
import { addTags } from "../tags.ts";
import { PLACEMENT_RULES } from "../tasks/placement-rules.ts";

const MOST_TASK_SETS = 100;

function percentOf({ value = 0 }: Ecs.Scale = {}): number {
  checkRange("The value of scale", value, 0, 100);
  return value;
}

async function requireHost(tx: Transaction, scope: Scope, request: { cluster: string; service: string }) {
  const service = await requireActiveService(tx, clusterArnFrom(scope, request.cluster), request.service);
  if (service.controller === "ECS") {
    throw ecsErrors.invalidParameter(
      "Amazon ECS does not support task set management on services where deployments are controlled by ECS.",
    );
  }
  return service;
}

/** `reference` is an id or an ARN. */
const findTaskSet = ({ arn, deployments }: Service, reference: string) =>
  deployments.find(({ id, taskSet }) => taskSet && [id, arnUnderService(arn, "task-set", id)].includes(reference));

function requireTaskSet(service: Service, reference: string): Deployment {
  const found = findTaskSet(service, reference);
  if (found && found.taskSet?.status !== "DRAINING") return found;
  throw new AwsError("TaskSetNotFoundException", "Unable to find task set.");
}

function answerWith(service: Service, { id }: Deployment): { taskSet?: Ecs.TaskSet } {
  const [taskSet] = toWireTaskSets(
    service,
    service.deployments.filter((each) => each.id === id),
    { withTags: true },
  );
  return { taskSet };
}

export const createTaskSet: Operation<"CreateTaskSet"> = (input, { store, settings, scope, invocationId }) => {
  enforce(PLACEMENT_RULES, input, invalid);
  const requestKey = requestKeyOf(input, invocationId);
  const wanted = { percent: percentOf(input.scale), externalId: input.externalId, tags: addTags([], input.tags) };
  return store.transact(async (tx) => {
    const service = await requireHost(tx, scope, input);
    const earlier = requestKey && service.deployments.find(({ taskSet }) => taskSet?.requestKey === requestKey);
    if (earlier) return answerWith(service, earlier);
    if (service.deployments.length >= MOST_TASK_SETS) {
      throw ecsErrors.invalidParameter(`A service can have at most ${MOST_TASK_SETS} task sets.`);
    }
    const cluster = await requireCluster(tx, service.clusterArn);
    const { launchType, capacityProviderStrategy } = service.spec;
    const merged = mergeSpec({ ...EMPTY_SPEC, launchType, capacityProviderStrategy }, input, cluster);
    const resolved = await resolveSpec(tx, cluster, merged, { ...service, spec: EMPTY_SPEC });
    const deployment = await nextDeployment(tx, service, resolved, { nowMs: tx.nowMs, newId: store.newId, settings });
    const added = asTaskSet(deployment, { ...wanted, status: "ACTIVE", requestKey });
    return answerWith(tx.put(services, { ...service, deployments: [added, ...service.deployments] }), added);
  });
};

export const updateTaskSet: Operation<"UpdateTaskSet"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const service = await requireHost(tx, scope, input);
    const found = requireTaskSet(service, input.taskSet);
    return answerWith(tx.put(services, changeTaskSet(service, found.id, { percent: percentOf(input.scale) })), found);
  });

export const updateServicePrimaryTaskSet: Operation<"UpdateServicePrimaryTaskSet"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const service = await requireHost(tx, scope, input);
    const found = requireTaskSet(service, input.primaryTaskSet);
    const former = service.deployments.find(({ taskSet }) => taskSet?.status === "PRIMARY");
    const demoted = former ? changeTaskSet(service, former.id, { status: "ACTIVE" }) : service;
    const promoted = { ...changeTaskSet(demoted, found.id, { status: "PRIMARY" }), spec: found.spec };
    return answerWith(tx.put(services, promoted), found);
  });

export const deleteTaskSet: Operation<"DeleteTaskSet"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const service = await requireHost(tx, scope, input);
    const found = requireTaskSet(service, input.taskSet);
    if (!input.force && service.desiredCount > 0 && found.taskSet?.percent) {
      throw ecsErrors.invalidParameter("The task set cannot be deleted while it is scaled above 0, unless forced.");
    }
    return answerWith(tx.put(services, changeTaskSet(service, found.id, { status: "DRAINING", percent: 0 })), found);
  });

export const describeTaskSets: Operation<"DescribeTaskSets"> = async (input, { store, scope }) => {
  const service = await store.transact((tx) => requireService(tx, clusterArnFrom(scope, input.cluster), input.service));
  const asked = [...new Set(input.taskSets)];
  const found = asked.length > 0 ? asked.flatMap((each) => findTaskSet(service, each) ?? []) : service.deployments;
  return {
    taskSets: toWireTaskSets(service, found, { withTags: input.include?.includes("TAGS") ?? false }),
    failures: asked.filter((each) => !findTaskSet(service, each)).map((arn) => ({ arn, reason: "MISSING" })),
  };
};
