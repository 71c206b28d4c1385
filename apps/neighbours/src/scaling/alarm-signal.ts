import { parseJson, type Scope } from "@slipway/aws-protocol";
import type { Transaction } from "@slipway/store";
import { z } from "zod";
import { targetIdOf, targets } from "./target.ts";

const POLICY_ARN = /:autoscaling:[^:]*:[^:]*:scalingPolicy:[^:]+:resource\/ecs\/([^:]+):policyName\//;
const reasonDataSchema = z.object({ threshold: z.number(), recentDatapoints: z.array(z.number()).min(1) });

/** Carries out an alarm's action, in the alarm's own commit. Gives the reason if it cannot. */
export async function signalPolicy(
  tx: Transaction,
  scope: Scope,
  action: string,
  { reasonData = "", ...about }: { alarmName: string; state: string; reasonData?: string },
): Promise<string | undefined> {
  const [, resourceId] = POLICY_ARN.exec(action) ?? [];
  if (!resourceId) return "Slipway carries out only the scaling policies of ECS services.";
  const target = await tx.get(targets, targetIdOf({ scope, resourceId }));
  const policy = target?.policies.find(({ wire }) => wire.PolicyARN === action);
  if (!target || !policy) return "The scaling policy does not exist.";
  const { data } = reasonDataSchema.safeParse(parseJson(reasonData));
  if (!data) return "The state's reason data must have a threshold and recentDatapoints.";
  const signal = { ...about, threshold: data.threshold, values: data.recentDatapoints };
  tx.put(targets, {
    ...target,
    policies: target.policies.map((each) => (each === policy ? { ...each, signal } : each)),
  });
  return undefined;
}
