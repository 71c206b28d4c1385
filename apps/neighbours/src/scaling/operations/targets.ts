import { type AutoScaling, formatArn, pageOfIndex, pageOfList, refusal, type Scope } from "@slipway/aws-protocol";
import { autoScalingService } from "@slipway/aws-protocol/application-autoscaling";
import type { Store } from "@slipway/store";
import type { ScalingOperation as Operation } from "../../operation.ts";
import { addTags, removeTags, type Tags } from "../../tags.ts";
import { activities, activitiesIn } from "../activities.ts";
import { findService } from "../look-at-target.ts";
import { actions, actionsOf } from "../scheduled-action.ts";
import {
  ECS_SERVICES,
  invalid,
  isForEcs,
  pageRequest,
  requireTarget,
  type Target,
  targetArnOf,
  targetIdOf,
  targets,
  targetsFor,
  targetsIn,
} from "../target.ts";
import { deleteTrackingAlarms } from "../tracking-alarms.ts";

const ROLE =
  "role/aws-service-role/ecs.application-autoscaling.amazonaws.com/AWSServiceRoleForApplicationAutoScaling_ECSService";
const NOT_SUSPENDED = {
  DynamicScalingInSuspended: false,
  DynamicScalingOutSuspended: false,
  ScheduledScalingSuspended: false,
};

const listOf = (tags: Record<string, string> = {}) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

/** As on AWS, the role is the service-linked one, whichever was sent. */
const toWire = (target: Target): AutoScaling.ScalableTarget => ({
  ...ECS_SERVICES,
  ResourceId: target.resourceId,
  ScalableTargetARN: targetArnOf(target),
  MinCapacity: target.least,
  MaxCapacity: target.most,
  RoleARN: formatArn("iam", target.scope, ROLE),
  SuspendedState: target.suspended,
  CreationTime: target.createdAtMs / 1000,
});

export const registerScalableTarget: Operation<"RegisterScalableTarget"> = async (input, context) => {
  const { store, scope } = context;
  const { ResourceId: resourceId } = input;
  if (input.ServiceNamespace !== "ecs") throw autoScalingService.notBuilt("Slipway scales only ECS services.");
  if (!isForEcs(input) || !/^service\/[\w-]+\/[\w-]+$/.test(resourceId))
    throw invalid("Unsupported service namespace, resource type or scalable dimension");
  if (!(await findService(context, { scope, resourceId }))) throw invalid(`ECS service doesn't exist: ${resourceId}`);
  return store.transact(async (tx) => {
    const before = await tx.get(targets, targetIdOf({ scope, resourceId }));
    const { MinCapacity: least = before?.least, MaxCapacity: most = before?.most } = input;
    if (least === undefined || most === undefined)
      throw invalid("MinCapacity and MaxCapacity must be specified for a new scalable target.");
    if (least < 0) throw invalid("Minimum capacity cannot be less than 0");
    if (most < least) throw invalid("Maximum capacity cannot be less than minimum capacity");
    const target = tx.put(targets, {
      ...{ scope, resourceId, uuid: store.newId(), createdAtMs: tx.nowMs, policies: [] },
      tags: addTags([], listOf(input.Tags), invalid),
      ...before,
      least,
      most,
      suspended: { ...NOT_SUSPENDED, ...before?.suspended, ...input.SuspendedState },
      boundsCause: `minimum capacity was set to ${least} and maximum capacity to ${most}`,
    });
    return { ScalableTargetARN: targetArnOf(target) };
  });
};

export const deregisterScalableTarget: Operation<"DeregisterScalableTarget"> = async (input, context) => {
  const { store, scope } = context;
  const found = await requireTarget(store, scope, input);
  await deleteTrackingAlarms(context, found, found.policies);
  return store.transact(async (tx) => {
    tx.delete(targets, await requireTarget(tx, scope, input));
    const index = actionsOf(targetIdOf(found));
    await tx.guardedSize(index);
    for (const action of await tx.all(actions, index)) tx.delete(actions, action);
    return {};
  });
};

export const describeScalableTargets: Operation<"DescribeScalableTargets"> = async (input, { store, scope }) => {
  const { ResourceIds = [] } = input;
  const all = await targetsFor(store, scope, input);
  const asked = all.filter(({ resourceId }) => ResourceIds.length === 0 || ResourceIds.includes(resourceId));
  const { items, nextToken } = pageOfList(asked, ({ resourceId }) => resourceId, pageRequest(input));
  return { ScalableTargets: items.map(toWire), NextToken: nextToken };
};

export const describeScalingActivities: Operation<"DescribeScalingActivities"> = async (input, { store, scope }) => {
  const { items, nextToken } = await pageOfIndex(store, activities, activitiesIn(scope), {
    ...pageRequest(input),
    reverse: true,
    where: ({ wire }) => isForEcs(input) && (!input.ResourceId || wire.ResourceId === input.ResourceId),
  });
  return { ScalingActivities: items.map(({ wire }) => wire), NextToken: nextToken };
};

/** Gives the target's tags, after `change`. */
async function retag({ store, scope }: { store: Store; scope: Scope }, arn: string, change?: (tags: Tags) => Tags) {
  const found = (await store.all(targets, targetsIn(scope))).find((target) => targetArnOf(target) === arn);
  const changed =
    found && change
      ? await store.update(targets, targetIdOf(found), (target) => ({ ...target, tags: change(target.tags) }))
      : found;
  if (!changed) throw refusal("ResourceNotFoundException")(`The resource ${arn} does not exist.`);
  return changed.tags;
}

export const listTagsForResource: Operation<"ListTagsForResource"> = async ({ ResourceARN }, context) => ({
  Tags: Object.fromEntries((await retag(context, ResourceARN)).map(({ Key, Value }) => [Key, Value])),
});

export const tagResource: Operation<"TagResource"> = ({ ResourceARN, Tags }, context) =>
  retag(context, ResourceARN, (tags) => addTags(tags, listOf(Tags), invalid)).then(() => ({}));

export const untagResource: Operation<"UntagResource"> = ({ ResourceARN, TagKeys }, context) =>
  retag(context, ResourceARN, (tags) => removeTags(tags, TagKeys)).then(() => ({}));
