import { type Scope, scopeKey, scopeOfArn } from "@slipway/aws-protocol";
import { elbService } from "@slipway/aws-protocol/elbv2";
import { defineCollection } from "@slipway/store";
import { z } from "zod";
import { ALL_TARGET_GROUPS, changesRouting } from "./activity.ts";
import { attributesSchema, taggedSchema } from "./balancer.ts";

const healthCheckSchema = z.object({
  protocol: elbService.shape("ProtocolEnum"),
  /** A number, or `traffic-port`. */
  port: z.string(),
  /** These two are absent from a TCP check. */
  path: z.string().optional(),
  successCodes: z.string().optional(),
  intervalSeconds: z.number(),
  timeoutSeconds: z.number(),
  healthyThreshold: z.number(),
  unhealthyThreshold: z.number(),
});

const targetGroupSchema = taggedSchema.extend({
  name: z.string(),
  protocol: elbService.shape("ProtocolEnum"),
  port: z.number(),
  vpcId: z.string(),
  targetType: z.enum(["instance", "ip"]),
  healthCheck: healthCheckSchema,
  attributes: attributesSchema,
});

export type HealthCheck = z.infer<typeof healthCheckSchema>;
export type TargetGroup = z.infer<typeof targetGroupSchema>;

export const DEREGISTRATION_DELAY = { key: "deregistration_delay.timeout_seconds", defaultSeconds: 300 };

export const targetGroupsIn = (scope: Scope) => `${ALL_TARGET_GROUPS}:${scopeKey(scope)}`;

export const targetGroups = defineCollection<TargetGroup>({
  name: "target-group",
  schema: targetGroupSchema,
  idOf: ({ arn }) => arn,
  indexes: ({ arn }) => [{ index: ALL_TARGET_GROUPS }, { index: targetGroupsIn(scopeOfArn(arn)) }],
  ...changesRouting,
});
