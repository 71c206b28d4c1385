// Apart from the rest of EventBridge, so that start-up can ask whether any of it is needed.
import { JOURNAL_QUEUE, type Store } from "@slipway/store";

export const DELIVERY_QUEUE = "event-delivery";
export const SCHEDULE_QUEUE = "event-schedule";
/** Of every account and region. */
export const ACTIVE_RULES = "event-rules:active";

export async function hasEventWork(store: Store): Promise<boolean> {
  const counts = await Promise.all([
    store.size(ACTIVE_RULES),
    store.pendingWakes(JOURNAL_QUEUE),
    store.pendingWakes(DELIVERY_QUEUE),
    store.pendingWakes(SCHEDULE_QUEUE),
  ]);
  return counts.some((count) => count > 0);
}
