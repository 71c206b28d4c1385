import { defineCollection } from "@slipway/store";
import { z } from "zod";

/**
 * What a balancer has carried since it was made, stored each second while there is traffic. The counts are by
 * CloudWatch's names, such as `RequestCount` and `HTTPCode_Target_5XX_Count`. `TargetResponseTime` is a sum of seconds.
 */
const trafficSchema = z.object({
  balancerArn: z.string(),
  /** By target group's ARN. What reached no target group is under the empty text. */
  counts: z.record(z.string(), z.record(z.string(), z.number())),
});

export type Traffic = z.infer<typeof trafficSchema>;

export const trafficTotals = defineCollection<Traffic>({
  name: "balancer-traffic",
  isReplaceable: true,
  schema: trafficSchema,
  idOf: ({ balancerArn }) => balancerArn,
});
