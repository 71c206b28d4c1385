import { type AutoScaling, AwsError, pageOfList } from "@slipway/aws-protocol";
import { autoScalingService } from "@slipway/aws-protocol/application-autoscaling";
import { alarmArn, alarms, alarmsIn } from "../../cloudwatch/alarms/alarm.ts";
import type { ScalingOperation as Operation } from "../../operation.ts";
import { checkSteps } from "../check-steps.ts";
import {
  ECS_SERVICES,
  invalid,
  limitExceeded,
  memberArnOf,
  notFound,
  pageRequest,
  requireTarget,
  type Target,
  targets,
  targetsFor,
} from "../target.ts";
import { deleteTrackingAlarms, putTrackingAlarms } from "../tracking-alarms.ts";

const MOST_POLICIES = 50;

const policyNamed = ({ policies }: Target, name: string) => policies.find(({ wire }) => wire.PolicyName === name);

/** Gives the one configuration that its type uses. */
function checkPolicy(input: AutoScaling.PutScalingPolicyRequest, target: Target) {
  const before = policyNamed(target, input.PolicyName)?.wire;
  const { PolicyType = before?.PolicyType ?? "StepScaling" } = input;
  const { StepScalingPolicyConfiguration: steps, TargetTrackingScalingPolicyConfiguration: tracking } = {
    ...before,
    ...input,
  };
  if (PolicyType === "PredictiveScaling")
    throw autoScalingService.notBuilt("Slipway does not support predictive scaling.");
  if (before && before.PolicyType !== PolicyType) throw invalid("The type of a scaling policy cannot be changed.");
  if (!before && target.policies.length >= MOST_POLICIES)
    throw limitExceeded(`A scalable target can have at most ${MOST_POLICIES} scaling policies.`);
  if (PolicyType === "StepScaling") {
    if (!steps) throw invalid("StepScalingPolicyConfiguration must be specified for a step scaling policy.");
    checkSteps(steps);
    return { PolicyType, StepScalingPolicyConfiguration: steps };
  }
  if (!tracking)
    throw invalid("TargetTrackingScalingPolicyConfiguration must be specified for a target tracking policy.");
  if (tracking.TargetValue <= 0) throw invalid("For target tracking scaling, target value must be greater than 0.");
  return { PolicyType, TargetTrackingScalingPolicyConfiguration: tracking };
}

export const putScalingPolicy: Operation<"PutScalingPolicy"> = async (input, context) => {
  const { store, scope } = context;
  const { PolicyName, ResourceId } = input;
  const found = await requireTarget(store, scope, input);
  const configuration = checkPolicy(input, found);
  const PolicyARN = memberArnOf(found, "scalingPolicy", `policyName/${PolicyName}`);
  const tracking = configuration.TargetTrackingScalingPolicyConfiguration;
  const names = await (tracking ? putTrackingAlarms(context, found, PolicyARN, tracking) : Promise.resolve([])).catch(
    (error) => {
      throw error instanceof AwsError && error.status < 500 ? invalid(error.message) : error;
    },
  );
  await store.transact(async (tx) => {
    const target = await requireTarget(tx, scope, input);
    const before = policyNamed(target, PolicyName);
    const CreationTime = before?.wire.CreationTime ?? tx.nowMs / 1000;
    const wire = { ...ECS_SERVICES, ResourceId, PolicyName, PolicyARN, CreationTime, ...configuration };
    tx.put(targets, { ...target, policies: [...target.policies.filter((each) => each !== before), { wire }] });
  });
  return { PolicyARN, Alarms: names.map((AlarmName) => ({ AlarmName, AlarmARN: alarmArn(scope, AlarmName) })) };
};

export const deleteScalingPolicy: Operation<"DeleteScalingPolicy"> = async (input, context) => {
  const { store, scope } = context;
  const found = await requireTarget(store, scope, input);
  const policy = policyNamed(found, input.PolicyName);
  if (!policy)
    throw notFound(`No scaling policy found for resource ID: ${input.ResourceId}, policy name: ${input.PolicyName}`);
  await deleteTrackingAlarms(context, found, [policy]);
  return store.transact(async (tx) => {
    const target = await requireTarget(tx, scope, input);
    tx.put(targets, {
      ...target,
      policies: target.policies.filter(({ wire }) => wire.PolicyName !== input.PolicyName),
    });
    return {};
  });
};

export const describeScalingPolicies: Operation<"DescribeScalingPolicies"> = async (input, { store, scope }) => {
  const { PolicyNames = [] } = input;
  const asked = (await targetsFor(store, scope, input))
    .flatMap(({ policies }) => policies.map(({ wire }) => wire))
    .filter(({ PolicyName }) => PolicyNames.length === 0 || PolicyNames.includes(PolicyName));
  const { items, nextToken } = pageOfList(asked, ({ PolicyARN }) => PolicyARN, pageRequest(input));
  const all = await store.all(alarms, alarmsIn(scope));
  const alarmsOf = (policyArn: string) =>
    all
      .filter(({ settings }) => [settings.AlarmActions, settings.OKActions].flat().includes(policyArn))
      .map(({ settings: { AlarmName } }) => ({ AlarmName, AlarmARN: alarmArn(scope, AlarmName) }));
  return {
    ScalingPolicies: items.map((wire) => ({ ...wire, Alarms: alarmsOf(wire.PolicyARN) })),
    NextToken: nextToken,
  };
};
