import { type ArrayParent, arrayIndexOf, childId, jobIndexes, jobs } from "@slipway/batch-state";
import { type ArrayStates, STATUS_ORDER } from "@slipway/console-api";
import type { Reader } from "@slipway/store";

/** Reads indexes, and not 10,000 records. */
export async function readArrayStates(reader: Reader, { id, array, stop }: ArrayParent): Promise<ArrayStates> {
  const states = new Array<number | undefined>(array.size).fill(undefined);
  const byStatus = await Promise.all(
    STATUS_ORDER.map((status) => reader.scan(jobIndexes.childrenByStatus(id, status), { limit: array.size })),
  );
  for (const [state, hits] of byStatus.entries()) {
    for (const hit of hits) states[arrayIndexOf(hit.id) ?? 0] = state;
  }
  // A child that is retried moves against the order of the scans, and can slip between them.
  const missed = states.flatMap((state, i) => (state === undefined && i < array.created ? childId(id, i) : []));
  for (const child of await reader.getMany(jobs, missed)) {
    states[arrayIndexOf(child.id) ?? 0] = STATUS_ORDER.indexOf(child.status);
  }
  const neverMade = STATUS_ORDER.indexOf(stop ? "FAILED" : "SUBMITTED");
  return { states: states.map((state) => state ?? neverMade).join("") };
}
