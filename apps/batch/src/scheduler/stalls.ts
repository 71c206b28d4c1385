import type { Job } from "@slipway/batch-state";
import type { QueueSituation } from "./judge-job.ts";
import type { Turn } from "./plan-turn.ts";
import type { Shortage } from "./room.ts";

/** A turn in which nothing changed, and what that depended on. */
export interface Stall {
  turn: Turn;
  /** All that the turn depended on, except for time and room. */
  inputs: string;
  /** One waiting job for each distinct demand, and what it lacked. */
  shortages: { job: Job; shortage: Shortage }[];
}

export function stallOf(turn: Turn, inputs: string, { room, environments }: QueueSituation): Stall | undefined {
  if (turn.changes.length > 0) return undefined;
  const byDemand = new Map(turn.waiting.map((job) => [JSON.stringify([job.demand, job.nodes]), job]));
  const shortages = Array.from(byDemand.values(), (job) => ({ job, shortage: room.shortageFor(job, environments) }));
  return { turn: { ...turn, waiting: [] }, inputs, shortages };
}

/** Whether another turn would go the same way. */
export function stillHolds(stall: Stall, inputs: string, { room, environments, nowMs }: QueueSituation): boolean {
  return (
    stall.inputs === inputs &&
    nowMs < stall.turn.againAtMs &&
    stall.shortages.every(({ job, shortage }) => room.shortageFor(job, environments) === shortage)
  );
}

/**
 * By scope key, then by queue ARN. They spare a pass from reading every lane of a queue that cannot move whenever
 * another queue does. Each is checked before use, so to lose them costs one reading.
 */
export type Stalls = Map<string, Map<string, Stall>>;
