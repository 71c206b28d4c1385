import { type Ecs, ecsErrors, lastArnSegment, parseArn, type Scope, sameScope } from "@slipway/aws-protocol";
import {
  capacityProviders,
  changeTaskSet,
  clusterArnOf,
  clusters,
  containerInstanceArnOf,
  services,
  taskArnOf,
  taskDefinitions,
  tasks,
} from "@slipway/ecs-state";
import type { Collection, Transaction } from "@slipway/store";
import { clusterArnFrom, requireCluster } from "../clusters/find-cluster.ts";
import type { Operation } from "../operation.ts";
import { findServiceByArn } from "../services/find-service.ts";
import { parseArnUnderService } from "../services/service-arns.ts";
import { addTags, removeTags } from "../tags.ts";
import { findRevision, parseDefinitionReference } from "../task-definitions/find-revision.ts";

interface Tagged {
  tags: Ecs.Tag[];
  retag(tags: Ecs.Tag[]): void;
}

function tagged<T extends { tags: Ecs.Tag[] }>(tx: Transaction, collection: Collection<T>, record: T): Tagged {
  return { tags: record.tags, retag: (tags) => tx.put(collection, { ...record, tags }) };
}

async function findTagged(tx: Transaction, scope: Scope, arn: string): Promise<Tagged> {
  const parsed = parseArn(arn);
  if (parsed?.service !== "ecs") throw ecsErrors.invalidParameter("The resourceArn is not the ARN of an ECS resource.");
  const [kind] = parsed.resource.split("/", 1);
  const notFound = () => ecsErrors.resourceNotFound(`The specified resource could not be found: ${arn}`);

  if (kind === "cluster") {
    const cluster = await requireCluster(tx, clusterArnFrom(scope, arn));
    if (cluster.status !== "ACTIVE") {
      throw ecsErrors.invalidParameter("The specified cluster is inactive. Specify an active cluster and try again.");
    }
    return tagged(tx, clusters, cluster);
  }
  if (kind === "task-definition") {
    const revision = parseDefinitionReference(scope, arn).revision && (await findRevision(tx, scope, arn));
    if (!revision) throw notFound();
    return tagged(tx, taskDefinitions, revision);
  }
  if (kind === "task") {
    const task = sameScope(parsed, scope) && (await tx.get(tasks, lastArnSegment(arn)));
    if (!task || taskArnOf(task) !== arn) throw notFound();
    if (task.lastStatus === "STOPPED") {
      throw ecsErrors.invalidParameter("The specified task is stopped. Specify a running task and try again.");
    }
    return tagged(tx, tasks, task);
  }
  if (kind === "service") {
    const service = await findServiceByArn(tx, scope, arn);
    if (!service) throw notFound();
    if (service.status === "INACTIVE") {
      throw ecsErrors.invalidParameter("The specified service is inactive. Specify an active service and try again.");
    }
    return tagged(tx, services, service);
  }
  if (kind === "task-set") {
    const { serviceArn = "", deploymentId = "" } = parseArnUnderService(scope, kind, arn) ?? {};
    const service = await findServiceByArn(tx, scope, serviceArn);
    const taskSet = service?.deployments.find(({ id }) => id === deploymentId)?.taskSet;
    if (!service || !taskSet) throw notFound();
    return { tags: taskSet.tags, retag: (tags) => tx.put(services, changeTaskSet(service, deploymentId, { tags })) };
  }
  if (kind === "capacity-provider") {
    const provider = sameScope(parsed, scope) ? await tx.get(capacityProviders, arn) : undefined;
    if (provider?.status !== "ACTIVE") throw notFound();
    return tagged(tx, capacityProviders, provider);
  }
  if (kind === "container-instance") {
    const cluster = await tx.get(clusters, clusterArnOf(scope, parsed.resource.split("/")[1] ?? ""));
    if (cluster?.status !== "ACTIVE" || containerInstanceArnOf(cluster.arn) !== arn) throw notFound();
    return {
      tags: cluster.instanceTags ?? [],
      retag: (instanceTags) => tx.put(clusters, { ...cluster, instanceTags }),
    };
  }
  throw ecsErrors.invalidParameter("This kind of resource has no tags.");
}

export const tagResource: Operation<"TagResource"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const { tags, retag } = await findTagged(tx, scope, input.resourceArn);
    retag(addTags(tags, input.tags));
    return {};
  });

export const untagResource: Operation<"UntagResource"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const { tags, retag } = await findTagged(tx, scope, input.resourceArn);
    retag(removeTags(tags, input.tagKeys));
    return {};
  });

export const listTagsForResource: Operation<"ListTagsForResource"> = async (input, { store, scope }) => {
  const { tags } = await store.transact((tx) => findTagged(tx, scope, input.resourceArn));
  return { tags };
};
