import type { Batch } from "@slipway/aws-protocol";
import { allDistinct, checkAtLeast, checkRange, demand } from "./input-checks.ts";

const MOST_LIMITS = 5;

/** Of a service environment or a quota share. */
export function checkCapacityLimits(limits: Batch.CapacityLimit[] | undefined, leastCapacity: number): void {
  if (!limits) return;
  checkRange("The number of capacityLimits", limits.length, 1, MOST_LIMITS);
  for (const { maxCapacity } of limits) checkAtLeast("maxCapacity", maxCapacity, leastCapacity);
  demand(allDistinct(limits.map(({ capacityUnit }) => capacityUnit)), "capacityLimits can name each unit only once.");
}
