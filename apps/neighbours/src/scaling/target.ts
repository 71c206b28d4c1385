import { type AutoScaling, formatArn, refusal, type Scope, scopeKey } from "@slipway/aws-protocol";
import { autoScalingService } from "@slipway/aws-protocol/application-autoscaling";
import { defineCollection, joinKey, type Reader } from "@slipway/store";
import { z } from "zod";
import { scopeSchema } from "../scope-schema.ts";
import { tagsSchema } from "../tags.ts";
import { ALL_TARGETS, SCALING_QUEUE } from "./activity.ts";

export const invalid = refusal("ValidationException");
export const notFound = refusal("ObjectNotFoundException");
export const limitExceeded = refusal("LimitExceededException");

/** The one kind of resource that Slipway can scale. */
export const ECS_SERVICES = { ServiceNamespace: "ecs", ScalableDimension: "ecs:service:DesiredCount" } as const;

/** What an alarm has told a policy, in the commit that evaluated it. */
const signalSchema = z.object({
  alarmName: z.string(),
  state: z.string(),
  threshold: z.number(),
  values: z.array(z.number()),
});
export type Signal = z.infer<typeof signalSchema>;

const policySchema = z.object({
  wire: autoScalingService.shape("ScalingPolicy"),
  /** Until it has been acted on. */
  signal: signalSchema.optional(),
  /** Of a policy that tracks a target: the last value of its metric, if that is low enough to scale in. */
  lowValue: z.object({ value: z.number(), atMs: z.number() }).optional(),
  /** Its last change of the count. */
  lastChange: z.object({ from: z.number(), to: z.number(), atMs: z.number() }).optional(),
});
export type Policy = z.infer<typeof policySchema>;

const targetSchema = z.object({
  scope: scopeSchema,
  /** `service/CLUSTER/NAME` */
  resourceId: z.string(),
  uuid: z.string(),
  least: z.number(),
  most: z.number(),
  suspended: autoScalingService.shape("SuspendedState"),
  tags: tagsSchema,
  createdAtMs: z.number(),
  policies: z.array(policySchema),
  /** Why the count must be brought within the bounds, until it has been. */
  boundsCause: z.string().optional(),
  /** It is stored before ECS is called, so that a crash repeats the same count and never adds to it again. */
  change: z.object({ id: z.string(), count: z.number(), cause: z.string(), atMs: z.number() }).optional(),
});
export type Target = z.infer<typeof targetSchema>;

export const targetIdOf = ({ scope, resourceId }: Pick<Target, "scope" | "resourceId">) =>
  joinKey(scopeKey(scope), resourceId);
export const targetArnOf = ({ scope, uuid }: Target) =>
  formatArn("application-autoscaling", scope, `scalable-target/${uuid.replaceAll("-", "")}`);
export const targetsIn = (scope: Scope) => joinKey("scalable-targets", scopeKey(scope));

/** The ARN of a policy or a scheduled action. */
export const memberArnOf = ({ scope, uuid, resourceId }: Target, kind: string, name: string) =>
  formatArn("autoscaling", scope, `${kind}:${uuid}:resource/ecs/${resourceId}:${name}`);

export const hasWork = ({ change, boundsCause, policies }: Target) =>
  Boolean(change ?? boundsCause) || policies.some(({ signal }) => signal);

export const targets = defineCollection<Target>({
  name: "scalable-target",
  schema: targetSchema,
  idOf: targetIdOf,
  indexes: ({ scope, resourceId }) => [{ index: targetsIn(scope), order: resourceId }, { index: ALL_TARGETS }],
  wakes: (target) => (hasWork(target) ? [{ queue: SCALING_QUEUE, id: targetIdOf(target) }] : []),
});

type Reference = Partial<Pick<AutoScaling.ScalableTarget, "ServiceNamespace" | "ResourceId" | "ScalableDimension">>;

export const isForEcs = ({ ServiceNamespace, ScalableDimension = ECS_SERVICES.ScalableDimension }: Reference) =>
  ServiceNamespace === "ecs" && ScalableDimension === ECS_SERVICES.ScalableDimension;

export async function requireTarget(reader: Reader, scope: Scope, reference: Reference): Promise<Target> {
  const { ServiceNamespace, ResourceId: resourceId = "", ScalableDimension } = reference;
  const target = isForEcs(reference) && (await reader.get(targets, targetIdOf({ scope, resourceId })));
  if (target) return target;
  throw notFound(
    `No scalable target registered for service namespace: ${ServiceNamespace}, resource ID: ${resourceId}, scalable dimension: ${ScalableDimension}`,
  );
}

/** Those that a listing asks for. */
export async function targetsFor(reader: Reader, scope: Scope, reference: Reference): Promise<Target[]> {
  const { ResourceId: resourceId } = reference;
  if (!isForEcs(reference)) return [];
  return resourceId
    ? reader.getMany(targets, [targetIdOf({ scope, resourceId })])
    : reader.all(targets, targetsIn(scope));
}

export function serviceOf({ resourceId }: Pick<Target, "resourceId">) {
  const [, cluster = "", service = ""] = resourceId.split("/");
  return { cluster, service };
}

export function pageRequest({ MaxResults, NextToken }: { MaxResults?: number; NextToken?: string }) {
  if (MaxResults !== undefined && MaxResults < 1) throw invalid("MaxResults must be at least 1.");
  return { limit: Math.min(MaxResults ?? 50, 50), token: NextToken, refuse: refusal("InvalidNextTokenException") };
}
