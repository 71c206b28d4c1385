import type { AutoScaling } from "@slipway/aws-protocol";
import { invalid } from "./target.ts";

const MOST_STEPS = 20;

export function checkSteps(configuration: AutoScaling.StepScalingPolicyConfiguration): void {
  const { AdjustmentType, StepAdjustments = [], MinAdjustmentMagnitude } = configuration;
  if (!AdjustmentType) throw invalid("AdjustmentType must be specified for a step scaling policy.");
  if (StepAdjustments.length === 0 || StepAdjustments.length > MOST_STEPS)
    throw invalid(`There must be 1 to ${MOST_STEPS} step adjustments.`);
  if (MinAdjustmentMagnitude && AdjustmentType !== "PercentChangeInCapacity")
    throw invalid("MinAdjustmentMagnitude is supported only for PercentChangeInCapacity.");
  if (AdjustmentType === "ExactCapacity" && StepAdjustments.some(({ ScalingAdjustment }) => ScalingAdjustment < 0))
    throw invalid("The scaling adjustment must not be negative for ExactCapacity.");
  const steps = StepAdjustments.map((step) => ({
    lower: step.MetricIntervalLowerBound ?? -Infinity,
    upper: step.MetricIntervalUpperBound ?? Infinity,
  })).sort((a, b) => (a.lower < b.lower ? -1 : 1));
  for (const [i, { lower, upper }] of steps.entries()) {
    const [previous, next] = [steps[i - 1], steps[i + 1]];
    if (lower === -Infinity && upper === Infinity)
      throw invalid("Both lower and upper bounds of a step adjustment cannot be left unspecified.");
    if (lower >= upper) throw invalid("The lower bound of a step adjustment must be less than its upper bound.");
    if (next && next.lower !== upper) throw invalid("Step adjustments must not overlap, or have a gap between them.");
    if (!previous && lower < 0 && lower !== -Infinity)
      throw invalid(
        "There must be a step adjustment with an unspecified lower bound when one has a negative lower bound.",
      );
    if (!next && upper > 0 && upper !== Infinity)
      throw invalid(
        "There must be a step adjustment with an unspecified upper bound when one has a positive upper bound.",
      );
  }
}
