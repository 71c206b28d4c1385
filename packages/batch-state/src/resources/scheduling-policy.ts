import { type Batch, type Scope, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { defineCollection } from "@slipway/store";
import { finderOf, wakeScheduler } from "./named-kind.ts";
import { type Having, recordSchema } from "./record-schema.ts";

const ALWAYS = ["tags"] as const;

export type SchedulingPolicy = Having<Batch.SchedulingPolicyDetail, (typeof ALWAYS)[number]>;

/** By name. */
export const schedulingPoliciesIndex = (scope: Scope) => `scheduling-policies:${scopeKey(scope)}`;

export const schedulingPolicies = defineCollection<SchedulingPolicy>({
  name: "scheduling-policy",
  schema: recordSchema("SchedulingPolicyDetail", ALWAYS),
  idOf: (policy) => policy.arn,
  indexes: (policy) => [{ index: schedulingPoliciesIndex(scopeOfArn(policy.arn)) }],
  wakes: (policy) => [wakeScheduler(policy.arn)],
});

export const findSchedulingPolicy = finderOf("scheduling-policy", schedulingPolicies);
