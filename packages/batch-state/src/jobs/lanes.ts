import type { Job } from "./job.ts";

export const HIGHEST_PRIORITY = 9999;

/**
 * Runnable jobs wait in lanes: one for each queue, share and set of consumables. Only a lane's first job can be next,
 * so a scheduling pass costs the same however many wait behind it.
 */
export function laneKeyOf({ queueArn, share = "", demand }: Job): string {
  const consumables = (demand.consumables ?? []).map(({ arn }) => arn).sort();
  return [queueArn, share, ...consumables].join(" ");
}

export function parseLaneKey(laneKey: string): { queueArn: string; share: string; consumableArns: string[] } {
  const [queueArn = "", share = "", ...consumableArns] = laneKey.split(" ");
  return { queueArn, share, consumableArns };
}

/** The lower goes first: by priority, then by submission. */
export function rankOf({ priority = 0, order }: Job): string {
  return String(HIGHEST_PRIORITY - priority).padStart(4, "0") + order;
}
