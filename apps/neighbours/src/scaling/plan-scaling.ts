import type { AutoScaling } from "@slipway/aws-protocol";
import type { Policy, Signal, Target } from "./target.ts";

/** AWS's default for ECS services. */
const COOLDOWN_SECONDS = 300;
/** An alarm that still holds speaks each minute. */
const LOW_VALUE_LASTS_MINUTES = 2.5;

export interface Situation {
  desiredCount: number;
  runningCount: number;
  /** Nothing scales in during a deployment. */
  isDeploying: boolean;
  nowMs: number;
  timeScale: number;
  minuteMs: number;
  newId(): string;
}

const trackingOf = ({ wire }: Policy) => wire.TargetTrackingScalingPolicyConfiguration;

function isCooling({ lastChange }: Policy, seconds = COOLDOWN_SECONDS, { nowMs, timeScale }: Situation): boolean {
  return lastChange !== undefined && nowMs < lastChange.atMs + (seconds * 1000) / timeScale;
}

/** Above the threshold a step includes its lower bound, and below it its upper one. */
function stepFor({ StepAdjustments = [] }: AutoScaling.StepScalingPolicyConfiguration, distance: number) {
  const steps = StepAdjustments.map((step) => {
    const { MetricIntervalLowerBound: lower = -Infinity, MetricIntervalUpperBound: upper = Infinity } = step;
    return { step, lower, upper };
  });
  const above = steps.find(({ lower, upper }) => distance >= lower && distance < upper);
  const below = steps.find(({ lower, upper }) => distance > lower && distance <= upper);
  return (distance > 0 ? above : distance < 0 ? below : (above ?? below))?.step;
}

function adjust(count: number, by: number, configuration: AutoScaling.StepScalingPolicyConfiguration): number {
  const { AdjustmentType, MinAdjustmentMagnitude = 1 } = configuration;
  if (AdjustmentType === "ExactCapacity") return by;
  if (AdjustmentType !== "PercentChangeInCapacity") return count + by;
  return count + Math.sign(by) * Math.max(Math.floor(Math.abs(count * by) / 100), MinAdjustmentMagnitude, 1);
}

function stepCount(policy: Policy, { values, threshold }: Signal, situation: Situation): number | undefined {
  const { desiredCount } = situation;
  const configuration = policy.wire.StepScalingPolicyConfiguration ?? {};
  const value = {
    Average: values.reduce((sum, each) => sum + each) / values.length,
    Minimum: values.reduce((least, each) => Math.min(least, each)),
    Maximum: values.reduce((greatest, each) => Math.max(greatest, each)),
  }[configuration.MetricAggregationType ?? "Average"];
  const by = stepFor(configuration, value - threshold)?.ScalingAdjustment;
  if (by === undefined) return undefined;
  const count = adjust(desiredCount, by, configuration);
  if (!isCooling(policy, configuration.Cooldown, situation)) return count;
  // What it has just added counts towards this step. It does not scale in again so soon.
  const { from = 0, to = 0 } = policy.lastChange ?? {};
  if (count <= desiredCount) return undefined;
  return to > from ? Math.max(adjust(from, by, configuration), desiredCount) : count;
}

/** The count at which the metric would be on target, taking it to fall in proportion. */
const onTarget = (policy: Policy, value: number, { runningCount }: Situation) =>
  Math.ceil((Math.max(runningCount, 1) * value) / (trackingOf(policy)?.TargetValue ?? value));

function trackingCount(all: Policy[], policy: Policy, signal: Signal, situation: Situation): number | undefined {
  const { desiredCount, nowMs, minuteMs } = situation;
  const { TargetValue = 0, ScaleInCooldown, ScaleOutCooldown } = trackingOf(policy) ?? {};
  const { from = 0, to = 0 } = policy.lastChange ?? {};
  const value = signal.values.at(-1) ?? TargetValue;
  if (value > TargetValue) {
    // The tasks that it has just added may not show in the metric yet.
    const isCounted = to > from && isCooling(policy, ScaleOutCooldown, situation);
    const runningCount = isCounted ? Math.min(from, situation.runningCount) : situation.runningCount;
    return Math.max(onTarget(policy, value, { ...situation, runningCount }), desiredCount);
  }
  if (to < from && isCooling(policy, ScaleInCooldown, situation)) return undefined;
  // Every policy that may scale in must agree to.
  const counts = all
    .filter((each) => trackingOf(each) && !trackingOf(each)?.DisableScaleIn)
    .map((each) => {
      const { lowValue } = each;
      const isLow = lowValue && nowMs - lowValue.atMs < LOW_VALUE_LASTS_MINUTES * minuteMs;
      return isLow ? onTarget(each, lowValue.value, situation) : desiredCount;
    });
  return counts.length > 0 ? Math.min(Math.max(...counts), desiredCount) : undefined;
}

function withLowValue(policy: Policy, nowMs: number): Policy {
  const [value, tracking] = [policy.signal?.values.at(-1), trackingOf(policy)];
  if (value === undefined || !tracking) return policy;
  return { ...policy, lowValue: value < tracking.TargetValue ? { value, atMs: nowMs } : undefined };
}

/** Acts on the signals and on new bounds, and gives the target with the change that follows, if any does. */
export function planScaling(target: Target, situation: Situation): Target {
  const { least, most, suspended, boundsCause } = target;
  const { desiredCount, isDeploying, nowMs } = situation;
  const within = (count: number) => Math.min(Math.max(count, least), most);
  const policies = target.policies.map((policy) => withLowValue(policy, nowMs));
  const isAllowed = (policy: Policy, count: number) =>
    count > desiredCount
      ? !suspended.DynamicScalingOutSuspended
      : count < desiredCount && !suspended.DynamicScalingInSuspended && !(isDeploying && trackingOf(policy));

  const wishes = policies.flatMap((policy) => {
    const { signal, wire } = policy;
    if (!signal) return [];
    const wanted = trackingOf(policy)
      ? trackingCount(policies, policy, signal, situation)
      : stepCount(policy, signal, situation);
    if (wanted === undefined) return [];
    const count = within(wanted);
    // A count that was set by hand outside the bounds is not moved against the policy's own direction.
    const isSameWay = Math.sign(count - desiredCount) === Math.sign(wanted - desiredCount);
    const cause = `monitor alarm ${signal.alarmName} in state ${signal.state} triggered policy ${wire.PolicyName}`;
    return isSameWay && isAllowed(policy, count) ? [{ policy, count, cause }] : [];
  });
  // Of several, the one that leaves the most tasks wins.
  const [wish] = wishes.sort((a, b) => b.count - a.count);
  const bounded =
    boundsCause && within(desiredCount) !== desiredCount
      ? { count: within(desiredCount), cause: boundsCause }
      : undefined;
  const chosen = wish ?? bounded;
  return {
    ...target,
    boundsCause: undefined,
    change: chosen && { id: situation.newId(), count: chosen.count, cause: chosen.cause, atMs: nowMs },
    policies: policies.map((policy) => ({
      ...policy,
      signal: undefined,
      lastChange: policy === wish?.policy ? changeBy(policy, wish.count, situation) : policy.lastChange,
    })),
  };
}

/** A larger scale-out within a cooldown still counts from where the first began. */
function changeBy(policy: Policy, to: number, situation: Situation): Policy["lastChange"] {
  const { lastChange: last, wire } = policy;
  const cooldown = trackingOf(policy)?.ScaleOutCooldown ?? wire.StepScalingPolicyConfiguration?.Cooldown;
  const goesOn = last && last.to > last.from && to > last.to && isCooling(policy, cooldown, situation);
  return { from: goesOn ? last.from : situation.desiredCount, to, atMs: situation.nowMs };
}
