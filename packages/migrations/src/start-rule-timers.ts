import type { Store } from "@slipway/store";

/** In format 1 a scheduled rule never fired, and no index lists such rules. A look at each rule starts its timer. */
export async function startRuleTimers(store: Store): Promise<void> {
  const ids = await store.idsIn({ name: "event-rule" });
  await store.transact((tx) => {
    for (const id of ids) tx.wake("event-schedule", id);
  });
}
