import { AwsError } from "@slipway/aws-protocol";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { evaluate } from "./alarms/evaluate.ts";
import { compileMath } from "./metrics/math.ts";

describe("an alarm", () => {
  // Oldest first: X breaches, 0 does not, and - is missing.
  it.each([
    ["0-X-X", 3, ["OK", "OK", "OK", "OK"]],
    ["----0", 3, ["OK", "OK", "OK", "OK"]],
    ["-----", 3, ["INSUFFICIENT_DATA", undefined, "ALARM", "OK"]],
    ["0XX-X", 3, ["ALARM", "ALARM", "ALARM", "ALARM"]],
    ["--X--", 3, ["ALARM", undefined, "ALARM", "OK"]],
    ["----X", 3, [undefined, undefined, "ALARM", "OK"]],
    ["0-X-X", 2, ["ALARM", "ALARM", "ALARM", "ALARM"]],
    ["0-X--", 2, ["OK", "OK", "ALARM", "OK"]],
  ])(
    "judges %s, of which %i in 3 must breach, by each treatment of missing data",
    (points, DatapointsToAlarm, states) => {
      const periods = [...points].map((point) => ({ X: 9, 0: 0 })[point]);
      const settings = {
        EvaluationPeriods: 3,
        DatapointsToAlarm,
        Threshold: 5,
        ComparisonOperator: "GreaterThanThreshold",
      };
      const treatments = ["missing", "ignore", "breaching", "notBreaching"];
      expect(treatments.map((TreatMissingData) => evaluate({ ...settings, TreatMissingData }, periods)?.value)).toEqual(
        states,
      );
    },
  );
});

describe("metric math", () => {
  const metrics = new Map([
    ["a", 6],
    ["zero", 0],
    ["none", undefined],
  ]);
  const termOf = (id) => (metrics.has(id) ? { isConstant: false, at: () => metrics.get(id) } : undefined);
  const workOut = (expression) => compileMath(expression, termOf).at(0);

  it.each([
    ["1 + a * 2 - -1", 14],
    ["(a + 2) / 4 / 2", 1],
    ["a / zero", undefined],
    ["a + none", 6],
    ["none + 1", undefined],
    ["FILL(none, 3)", 3],
    ["IF(zero > 0 OR a == 5, 1, a)", 6],
    ["MAX([a, none, 2])", 6],
  ])("works out %s", (expression, value) => expect(workOut(expression)).toBe(value));

  it("refuses what it cannot read with AWS's error", () => {
    const token = fc.constantFrom(..."a b 1 1e ( ) [ ] , + - / IF SUM SEARCH constructor".split(" "));
    const property = fc.property(fc.array(token), (tokens) => {
      try {
        workOut(tokens.join(" "));
      } catch (error) {
        expect(error).toBeInstanceOf(AwsError);
      }
    });
    fc.assert(property, { numRuns: 500 });
    expect(() => workOut("(".repeat(2_048))).toThrow(/too many brackets/);
  });
});
