import { ecsService, formatArn, type Scope, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { defineCollection } from "@slipway/store";
import { z } from "zod";

/** Every account has these, and nothing is stored for them. */
export const FARGATE_PROVIDERS = ["FARGATE", "FARGATE_SPOT"] as const;

export const isFargateProvider = (name: string) => FARGATE_PROVIDERS.some((provider) => provider === name);

/** A provider that a user made stands for EC2 instances, so its tasks run on the cluster's implicit one. */
export const launchTypeOfProviders = (names: string[]) => (names.some(isFargateProvider) ? "FARGATE" : "EC2");

export const capacityProviderArnOf = (scope: Scope, name: string) =>
  formatArn("ecs", scope, `capacity-provider/${name}`);

const capacityProviderSchema = z.object({
  arn: z.string(),
  /** A deleted provider stays as INACTIVE until its name is used again. */
  status: z.enum(["ACTIVE", "INACTIVE"]),
  updateStatus: ecsService.shape("CapacityProviderUpdateStatus").optional(),
  autoScalingGroupProvider: ecsService.shape("AutoScalingGroupProvider"),
  tags: z.array(ecsService.shape("Tag")),
});

export type CapacityProvider = z.infer<typeof capacityProviderSchema>;

export const capacityProviderIndexes = {
  /** Ordered by name. */
  active: (scope: Scope) => `capacity-providers:${scopeKey(scope)}`,
};

export const capacityProviders = defineCollection<CapacityProvider>({
  name: "capacity-provider",
  schema: capacityProviderSchema,
  idOf: ({ arn }) => arn,
  indexes: ({ arn, status }) =>
    status === "ACTIVE" ? [{ index: capacityProviderIndexes.active(scopeOfArn(arn)) }] : [],
});
