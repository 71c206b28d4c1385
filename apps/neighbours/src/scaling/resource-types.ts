import type { AutoScaling } from "@slipway/aws-protocol";
import { autoScalingService } from "@slipway/aws-protocol/application-autoscaling";
import {
  anyOf,
  convert,
  dropped,
  isFields,
  readEach,
  toInput,
  typesCalling,
  unless,
  withTimesInSeconds,
} from "@slipway/resource-types";

const defineType = typesCalling({ scaling: autoScalingService });

type Reference = Pick<AutoScaling.ScalableTarget, "ServiceNamespace" | "ResourceId" | "ScalableDimension">;

const referenceOf = ({ ResourceId, ScalableDimension, ServiceNamespace }: Reference) => ({
  ResourceId,
  ScalableDimension,
  ServiceNamespace,
});
const namesOf = (actions: AutoScaling.PutScheduledActionRequest[] = []) =>
  actions.map((each) => each.ScheduledActionName);

const target = defineType(
  ({ ScheduledActions, ...properties }) => {
    const input = toInput(autoScalingService, "RegisterScalableTarget", properties);
    const actions = readEach(ScheduledActions, "#/ScheduledActions", (action, path) => {
      const fields = isFields(action)
        ? { ...withTimesInSeconds(action, "StartTime", "EndTime"), ...referenceOf(input) }
        : action;
      return convert<AutoScaling.PutScheduledActionRequest>(
        autoScalingService.model,
        "PutScheduledActionRequest",
        fields,
        path,
      );
    });
    return { input, actions };
  },
  {
    attributes: ["Id"],
    isReplacedBy: anyOf("ResourceId", "ScalableDimension", "ServiceNamespace"),
    async find({ scaling, spec: { input } }) {
      const { ScalableTargets = [] } = await scaling("DescribeScalableTargets", {
        ...input,
        ResourceIds: [input.ResourceId],
      });
      const id = Object.values(referenceOf(input)).join("|");
      return ScalableTargets[0] && { id, arn: ScalableTargets[0].ScalableTargetARN, attributes: { Id: id } };
    },
    create: ({ scaling, spec }) => scaling("RegisterScalableTarget", spec.input),
    update({ scaling, spec: { input } }) {
      const resumed = {
        DynamicScalingInSuspended: false,
        DynamicScalingOutSuspended: false,
        ScheduledScalingSuspended: false,
      };
      return scaling("RegisterScalableTarget", { ...input, SuspendedState: { ...resumed, ...input.SuspendedState } });
    },
    async configure({ scaling, spec: { input, actions } }, before) {
      for (const ScheduledActionName of dropped(namesOf(before?.actions), namesOf(actions)))
        await unless(
          "ObjectNotFoundException",
          scaling("DeleteScheduledAction", { ...referenceOf(input), ScheduledActionName }),
        );
      for (const action of actions) await scaling("PutScheduledAction", action);
    },
    delete: ({ scaling, spec }) => scaling("DeregisterScalableTarget", referenceOf(spec.input)),
  },
);

const policy = defineType(
  ({ ScalingTargetId, ...properties }) => {
    // Until the target's id is known, all three parts are the placeholder that stands for it.
    const [ResourceId = "", ScalableDimension = ResourceId, ServiceNamespace = ResourceId] =
      String(ScalingTargetId).split("|");
    const reference = ScalingTargetId === undefined ? undefined : { ResourceId, ScalableDimension, ServiceNamespace };
    return toInput(autoScalingService, "PutScalingPolicy", { ...properties, ...reference });
  },
  {
    name: { property: "PolicyName", mostLength: 256 },
    attributes: ["Arn"],
    isReplacedBy: anyOf("ScalingTargetId", "ResourceId", "ScalableDimension", "ServiceNamespace", "PolicyType"),
    async find({ scaling, spec, name }) {
      const { ScalingPolicies = [] } = await scaling("DescribeScalingPolicies", {
        ...referenceOf(spec),
        PolicyNames: [name],
      });
      const arn = ScalingPolicies[0]?.PolicyARN;
      return arn ? { id: arn, arn, attributes: { Arn: arn } } : undefined;
    },
    create: ({ scaling, spec }) => scaling("PutScalingPolicy", spec),
    update: ({ scaling, spec }) => scaling("PutScalingPolicy", spec),
    delete: ({ scaling, spec, name }) => scaling("DeleteScalingPolicy", { ...referenceOf(spec), PolicyName: name }),
  },
);

export const resourceTypes = {
  "AWS::ApplicationAutoScaling::ScalableTarget": target,
  "AWS::ApplicationAutoScaling::ScalingPolicy": policy,
};
