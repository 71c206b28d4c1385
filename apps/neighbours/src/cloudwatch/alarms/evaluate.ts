import type { CloudWatch } from "@slipway/aws-protocol";
import type { Alarm, AlarmState } from "./alarm.ts";

/** AWS looks this many periods further back, for real data points to stand in for missing ones. */
export const EXTRA_PERIODS = 2;

type Comparison = { words: string; holds(value: number, threshold: number): boolean };

export const COMPARISONS: Partial<Record<CloudWatch.ComparisonOperator, Comparison>> = {
  GreaterThanThreshold: { words: "greater than", holds: (a, b) => a > b },
  GreaterThanOrEqualToThreshold: { words: "greater than or equal to", holds: (a, b) => a >= b },
  LessThanThreshold: { words: "less than", holds: (a, b) => a < b },
  LessThanOrEqualToThreshold: { words: "less than or equal to", holds: (a, b) => a <= b },
};

export type Verdict = Omit<AlarmState, "sinceMs">;

/** `periods` has a value or nothing for each, oldest first. Gives nothing if the state is to stay as it is. */
export function evaluate(settings: Alarm["settings"], periods: (number | undefined)[]): Verdict | undefined {
  const { EvaluationPeriods: wanted = 1, DatapointsToAlarm: needed = wanted, Threshold: threshold = 0 } = settings;
  const { TreatMissingData: treatment = "missing", ComparisonOperator = "GreaterThanThreshold" } = settings;
  const comparison = COMPARISONS[ComparisonOperator];
  const recentDatapoints = periods.filter((value) => value !== undefined).slice(-wanted);
  const breaching = recentDatapoints.filter((value) => comparison?.holds(value, threshold)).length;
  const missing = wanted - recentDatapoints.length;
  const reasonData = JSON.stringify({ version: "1.0", recentDatapoints, threshold });
  const verdict = (isAlarm: boolean): Verdict => {
    const points = `${breaching} out of the last ${recentDatapoints.length} datapoints [${recentDatapoints.join(", ")}]`;
    const filled = missing > 0 ? ` ${missing} missing datapoints were treated as [${treatment}].` : "";
    const reason = `Threshold Crossed: ${points} were ${comparison?.words} the threshold (${threshold}).${filled}`;
    return { value: isAlarm ? "ALARM" : "OK", reason, reasonData };
  };

  if (treatment === "breaching") return verdict(breaching + missing >= needed);
  if (treatment === "notBreaching" || breaching >= needed || breaching < recentDatapoints.length)
    return verdict(breaching >= needed);
  if (treatment === "ignore") return undefined;
  if (missing === wanted)
    return { value: "INSUFFICIENT_DATA", reason: `Insufficient Data: ${wanted} datapoints were unknown.`, reasonData };
  // All that is known breaches. That is an alarm once it has done so for long enough.
  const age = periods.length - periods.findIndex((value) => value !== undefined);
  return age >= needed ? verdict(true) : undefined;
}
