import { ecsService, formatArn, type Scope, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { defineCollection, joinKey } from "@slipway/store";
import { z } from "zod";
import { isFargateProvider } from "./capacity-provider.ts";

const clusterSchema = z.object({
  arn: z.string(),
  /** A deleted cluster stays as INACTIVE until its name is used again. */
  status: z.enum(["ACTIVE", "INACTIVE"]),
  createdAtMs: z.number(),
  settings: z.array(ecsService.shape("ClusterSetting")),
  configuration: ecsService.shape("ClusterConfiguration").optional(),
  serviceConnectNamespace: z.string().optional(),
  capacityProviders: z.array(z.string()),
  defaultCapacityProviderStrategy: z.array(ecsService.shape("CapacityProviderStrategyItem")),
  tags: z.array(ecsService.shape("Tag")),
  /** What users have put on its implicit container instance. */
  instanceAttributes: z.array(ecsService.shape("Attribute")).optional(),
  instanceTags: z.array(ecsService.shape("Tag")).optional(),
});

export type Cluster = z.infer<typeof clusterSchema>;

export const clusterArnOf = (scope: Scope, name: string) => formatArn("ecs", scope, `cluster/${name}`);

export const clusterIndexes = {
  /** Ordered by name. */
  active: (scope: Scope) => `clusters:${scopeKey(scope)}`,
  withProvider: (scope: Scope, provider: string) => `clusters:provider:${joinKey(scopeKey(scope), provider)}`,
  /** Every active cluster, ordered by `scopeKey`. */
  byScope: "clusters:by-scope",
};

export const clusters = defineCollection<Cluster>({
  name: "cluster",
  isReadOften: true,
  schema: clusterSchema,
  idOf: ({ arn }) => arn,
  indexes({ arn, status, capacityProviders }) {
    if (status !== "ACTIVE") return [];
    const scope = scopeOfArn(arn);
    const own = capacityProviders.filter((name) => !isFargateProvider(name));
    return [
      { index: clusterIndexes.active(scope) },
      { index: clusterIndexes.byScope, order: scopeKey(scope) },
      ...own.map((name) => ({ index: clusterIndexes.withProvider(scope, name) })),
    ];
  },
});

export function newCluster(arn: string, nowMs: number): Cluster {
  return {
    arn,
    status: "ACTIVE",
    createdAtMs: nowMs,
    settings: [{ name: "containerInsights", value: "disabled" }],
    capacityProviders: [],
    defaultCapacityProviderStrategy: [],
    tags: [],
  };
}
