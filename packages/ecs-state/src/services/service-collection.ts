import { type Scope, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { defineCollection, type IndexEntry, joinKey, type Reader, sortableNumber } from "@slipway/store";
import { z } from "zod";
import { launchTypeOfProviders } from "../capacity-provider.ts";
import { SERVICE_QUEUE } from "../queues.ts";
import { revisionSpecSchema, rolloutSchema, type Service, serviceSchema } from "./service.ts";
import { serviceNotices } from "./service-notices.ts";

export const serviceIndexes = {
  /** Ordered by name. */
  activeIn: (clusterArn: string) => `services:${clusterArn}`,
  inNamespace: (scope: Scope, namespace: string) => `services:namespace:${joinKey(scopeKey(scope), namespace)}`,
  usingProvider: (clusterArn: string, provider: string) => `services:provider:${joinKey(clusterArn, provider)}`,
  usingDefinition: (taskDefinitionArn: string) => `services:definition:${taskDefinitionArn}`,
  /** Ordered by `inactiveAtMs`. */
  inactive: "services:inactive",
  /** Of `serviceRevisions`, ordered by when they were made. */
  revisionsOf: (serviceArn: string) => `service-revisions:${serviceArn}`,
};

export function launchTypeOfSpec({ launchType, capacityProviderStrategy = [] }: Service["spec"]) {
  return launchType ?? launchTypeOfProviders(capacityProviderStrategy.map(({ capacityProvider }) => capacityProvider));
}

function indexes({ arn, clusterArn, status, spec, deployments, inactiveAtMs = 0 }: Service): IndexEntry[] {
  if (status === "INACTIVE") return [{ index: serviceIndexes.inactive, order: sortableNumber(inactiveAtMs) }];
  const names = deployments.map(({ spec }) => serviceIndexes.usingDefinition(spec.taskDefinition));
  if (status === "ACTIVE") {
    const { enabled, namespace } = spec.serviceConnectConfiguration ?? {};
    const strategies = deployments.flatMap(({ spec }) => spec.capacityProviderStrategy ?? []);
    names.push(
      serviceIndexes.activeIn(clusterArn),
      ...(enabled && namespace ? [serviceIndexes.inNamespace(scopeOfArn(arn), namespace)] : []),
      ...strategies.map(({ capacityProvider }) => serviceIndexes.usingProvider(clusterArn, capacityProvider)),
    );
  }
  return [...new Set(names)].map((index) => ({ index }));
}

const serviceCounter = (clusterArn: string) => `services:${clusterArn}`;
const counterField = (isFargate: boolean, status: Service["status"]) => `${isFargate ? "fargate" : "ec2"} ${status}`;

export async function countServices(reader: Reader, clusterArn: string) {
  const counts = await reader.counters(serviceCounter(clusterArn));
  const countsOf = (isFargate: boolean) => ({
    active: counts.get(counterField(isFargate, "ACTIVE")) ?? 0,
    draining: counts.get(counterField(isFargate, "DRAINING")) ?? 0,
  });
  return { ec2: countsOf(false), fargate: countsOf(true) };
}

export const services = defineCollection<Service>({
  name: "service",
  statusOf: ({ status }) => status,
  schema: serviceSchema,
  idOf: ({ arn }) => arn,
  indexes,
  counters({ clusterArn, status, spec }) {
    const field = counterField(launchTypeOfSpec(spec) === "FARGATE", status);
    return status === "INACTIVE" ? [] : [{ counter: serviceCounter(clusterArn), field, amount: 1 }];
  },
  wakes: ({ arn, status }) => (status === "INACTIVE" ? [] : [{ queue: SERVICE_QUEUE, id: arn }]),
  announces: serviceNotices,
});

/** A service revision, with the course of the one service deployment that brought it in. */
const serviceRevisionSchema = z.object({
  serviceArn: z.string(),
  clusterArn: z.string(),
  spec: revisionSpecSchema,
  rollout: rolloutSchema,
});

export type ServiceRevision = z.infer<typeof serviceRevisionSchema>;

export const serviceRevisionKey = (serviceArn: string, deploymentId: string) => joinKey(serviceArn, deploymentId);

export const serviceRevisions = defineCollection<ServiceRevision>({
  name: "service-revision",
  schema: serviceRevisionSchema,
  idOf: ({ serviceArn, rollout }) => serviceRevisionKey(serviceArn, rollout.targetId),
  indexes: ({ serviceArn, rollout }) => [
    { index: serviceIndexes.revisionsOf(serviceArn), order: sortableNumber(rollout.createdAtMs) },
  ],
});
