import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { planScaling } from "./plan-scaling.ts";

const step = (AdjustmentType, StepAdjustments) => ({
  StepScalingPolicyConfiguration: { AdjustmentType, StepAdjustments },
});
const tracking = (TargetValue) => ({ TargetTrackingScalingPolicyConfiguration: { TargetValue } });
const told = (wire, value, more) => ({ wire, signal: { threshold: 50, values: [value] }, ...more });

function plan(policies, count, { suspended = {}, least = 0, most = 100, ...situation } = {}) {
  const clock = { nowMs: 1_000, timeScale: 1, minuteMs: 60_000, newId: () => "id" };
  return planScaling(
    { least, most, suspended, policies },
    { desiredCount: count, runningCount: count, ...clock, ...situation },
  );
}
const countAfter = (...given) => plan(...given).change?.count;

describe("step scaling", () => {
  const percent = step("PercentChangeInCapacity", [
    { MetricIntervalUpperBound: -10, ScalingAdjustment: -30 },
    { MetricIntervalLowerBound: -10, MetricIntervalUpperBound: 10, ScalingAdjustment: 0 },
    { MetricIntervalLowerBound: 10, MetricIntervalUpperBound: 20, ScalingAdjustment: 10 },
    { MetricIntervalLowerBound: 20, ScalingAdjustment: 30 },
  ]);

  it.each([
    [60, 10, 11],
    [70, 11, 14],
    [40, 14, 10],
    [55, 10, undefined],
    [60, 2, 3],
  ])("at %i takes %i tasks to %s", (value, count, expected) =>
    expect(countAfter([told(percent, value)], count)).toBe(expected),
  );

  it("in a cooldown, adds only what a larger step lacks, and does not scale in", () => {
    const lastChange = { from: 10, to: 11, atMs: 0 };
    const counts = [60, 70, 40].map((value) => countAfter([told(percent, value, { lastChange })], 11));
    expect(counts).toEqual([undefined, 13, undefined]);
    expect(countAfter([told(percent, 60, { lastChange })], 11, { timeScale: 600 })).toBe(12);
  });
});

describe("target tracking", () => {
  it("scales in proportion, and from no tasks", () => {
    expect([100, 20].map((value) => countAfter([told(tracking(50), value)], 4))).toEqual([8, 2]);
    expect(countAfter([told(tracking(50), 60)], 0)).toBe(2);
  });

  it("scales in only when all policies agree, and not during a deployment or a suspension", () => {
    const low = told(tracking(50), 10);
    expect(countAfter([low, { wire: tracking(70) }], 4)).toBeUndefined();
    expect(countAfter([low, told(tracking(70), 35)], 4)).toBe(2);
    expect(countAfter([low], 4, { isDeploying: true })).toBeUndefined();
    expect(countAfter([low], 4, { suspended: { DynamicScalingInSuspended: true } })).toBeUndefined();
  });

  it("never leaves the bounds, and uses up every signal", () => {
    const property = fc.property(
      fc.array(fc.nat(500)),
      fc.nat(20),
      fc.nat(9),
      fc.nat(9),
      (values, count, least, span) => {
        const policies = values.map((value) => told(tracking(50), value));
        const planned = plan(policies, count, { least, most: least + span });
        expect(planned.policies.filter(({ signal }) => signal)).toEqual([]);
        expect(planned.change?.count ?? least).toBeGreaterThanOrEqual(least);
        expect(planned.change?.count ?? least).toBeLessThanOrEqual(least + span);
      },
    );
    fc.assert(property);
  });
});
