import type { Batch } from "@slipway/aws-protocol";
import { allDistinct, checkAtLeast, checkRange, demand } from "./input-checks.ts";

const MOST_LIMITS = 5;

/** Of a service environment or a quota share. */
export function checkCapacityLimits(limits: Batch.CapacityLimit[] | undefined): void {
  if (!limits) return;
  checkRange("The number of capacityLimits", limits.length, 1, MOST_LIMITS);
  for (const { maxCapacity } of limits) checkAtLeast("maxCapacity", maxCapacity, 1);
  const units = limits.flatMap(({ capacityUnit }) => capacityUnit ?? []);
  demand(allDistinct(units), "capacityLimits can name each unit only once.");
  for (const unit of units) demand(/^(NUM_INSTANCES$|ml\.)/.test(unit), `${unit} is unknown capacity unit`);
  demand(
    units.length === 1 || !units.includes("NUM_INSTANCES"),
    "Capacity units must specify either number of instances OR instance type",
  );
}
