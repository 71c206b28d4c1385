// Apart from the records, so that start-up can ask whether any of them exist without loading the API's model.
import type { Reader, Wake } from "@slipway/store";

/** Every change of a balancer, a target group or a target has the listeners read them all again. */
export const ROUTING_CHANGED: Wake = { queue: "routing", id: "all" };
export const BALANCERS_MARK = "balancers";

/** Of every account and region, ordered by ARN. */
export const ALL_BALANCERS = "balancers";
export const ALL_TARGET_GROUPS = "target-groups";

/** For a collection that routing depends on. A delete wakes nobody, so it needs `tx.wake` too. */
export const changesRouting = { isReadOften: true, wakes: () => [ROUTING_CHANGED] };

export async function hasBalancing(reader: Reader): Promise<boolean> {
  const sizes = await Promise.all([reader.size(ALL_BALANCERS), reader.size(ALL_TARGET_GROUPS)]);
  return sizes.some((size) => size > 0);
}
