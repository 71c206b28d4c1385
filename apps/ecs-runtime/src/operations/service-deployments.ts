import { AwsError, ecsErrors, pageOfIndex, type Scope } from "@slipway/aws-protocol";
import {
  failDeployment,
  isMonitored,
  isUnderWay,
  rollbackCandidate,
  type ServiceRevision,
  serviceIndexes,
  serviceRevisionKey,
  serviceRevisions,
  services,
  taskDefinitions,
} from "@slipway/ecs-state";
import type { Reader } from "@slipway/store";
import { clusterArnFrom } from "../clusters/find-cluster.ts";
import { pageRequest } from "../listing.ts";
import type { Operation } from "../operation.ts";
import { checkDescribeCount, missingFailures } from "../references.ts";
import { requireService } from "../services/find-service.ts";
import { saveService } from "../services/save-service.ts";
import { type KindUnderService, parseArnUnderService } from "../services/service-arns.ts";
import { toWireDeploymentBrief, toWireRevision, toWireServiceDeployment } from "../services/wire-revision.ts";

const MOST_DESCRIBED = 20;
const DEFAULT_PAGE = 20;

async function findRevisions(reader: Reader, scope: Scope, kind: KindUnderService, arns: string[]) {
  checkDescribeCount("The list of ARNs", arns, MOST_DESCRIBED);
  const asked = [...new Set(arns)];
  const lookedUp = await Promise.all(
    asked.map((arn) => {
      const ids = parseArnUnderService(scope, kind, arn);
      return ids && reader.get(serviceRevisions, serviceRevisionKey(ids.serviceArn, ids.deploymentId));
    }),
  );
  return {
    found: lookedUp.filter((revision) => revision !== undefined),
    failures: missingFailures(
      asked,
      asked.filter((_, i) => lookedUp[i]),
    ),
  };
}

export const listServiceDeployments: Operation<"ListServiceDeployments"> = async (input, { store, scope }) => {
  const { status: statuses = [], createdAt: { after: since = -Infinity, before = Infinity } = {} } = input;
  // Clients name no cluster when they give the service's ARN.
  const clusterArn = clusterArnFrom(scope, input.cluster || /:service\/([\w-]+)\//.exec(input.service)?.[1]);
  const { arn } = await store.transact((tx) => requireService(tx, clusterArn, input.service));
  const index = serviceIndexes.revisionsOf(arn);
  const page = pageRequest({ maxResults: DEFAULT_PAGE, ...input }, [index]);
  const where = ({ rollout: { status, createdAtMs } }: ServiceRevision) =>
    (statuses.length === 0 || statuses.includes(status)) && since <= createdAtMs / 1000 && createdAtMs / 1000 <= before;
  const { items, nextToken } = await pageOfIndex(store, serviceRevisions, index, { ...page, where, reverse: true });
  return { serviceDeployments: items.map(toWireDeploymentBrief), nextToken };
};

export const describeServiceDeployments: Operation<"DescribeServiceDeployments"> = async (input, { store, scope }) => {
  const { found, failures } = await findRevisions(store, scope, "service-deployment", input.serviceDeploymentArns);
  return { serviceDeployments: found.map(toWireServiceDeployment), failures };
};

export const describeServiceRevisions: Operation<"DescribeServiceRevisions"> = async (input, { store, scope }) => {
  const { found, failures } = await findRevisions(store, scope, "service-revision", input.serviceRevisionArns);
  const described = found.map(async (revision) =>
    toWireRevision(revision, (await store.get(taskDefinitions, revision.spec.taskDefinition))?.definition),
  );
  return { serviceRevisions: await Promise.all(described), failures };
};

export const stopServiceDeployment: Operation<"StopServiceDeployment"> = async (input, { store, scope }) => {
  const { serviceDeploymentArn: arn, stopType = "ROLLBACK" } = input;
  await store.transact(async (tx) => {
    const {
      found: [revision],
    } = await findRevisions(tx, scope, "service-deployment", [arn]);
    const service = revision && (await tx.get(services, revision.serviceArn));
    if (!revision || !service)
      throw new AwsError("ServiceDeploymentNotFoundException", "The service deployment was not found.");
    const { rollout } = revision;
    if (!isUnderWay(rollout)) throw ecsErrors.conflict(`The service deployment has ended as ${rollout.status}.`, [arn]);
    if (!isMonitored(rollout))
      throw ecsErrors.conflict("The service deployment is already stopping the old tasks.", [arn]);
    const rollBack = stopType === "ROLLBACK";
    if (rollBack && rollout.rollback) return;
    if (rollBack && !rollbackCandidate(service)) {
      throw ecsErrors.conflict("The service has no completed deployment to roll back to.", [arn]);
    }
    const failure = {
      reason: "ECS deployment stopped: requested by the user.",
      cause: "the user asked for it",
      rollBack,
    };
    await saveService(tx, failDeployment(service, failure, { nowMs: tx.nowMs, newId: store.newId }));
  });
  return { serviceDeploymentArn: arn };
};
