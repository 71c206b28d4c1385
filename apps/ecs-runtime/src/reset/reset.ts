import { setTimeout as sleep } from "node:timers/promises";
import type { Runtime } from "@slipway/drivers";
import { ECS_RUNTIME, readAvailability } from "@slipway/engine-state";
import type { Store } from "@slipway/store";
import type { RuntimeOwner } from "../supervisor/runtime-owner.ts";
import { listOurs } from "./list-ours.ts";

/** Time for the calls between services that were under way to land. */
const SETTLE_MS = 100;
const POLL_MS = 20;
const NEW_OWNER_WITHIN_MS = 15_000;

/**
 * The runtime's lease is erased with the rest, which fences off its supervisor in whatever process it runs.
 * The next one starts with nothing in memory, and its first pass removes any container that is missed here.
 */
export async function reset(store: Store, runtime: Runtime, owner: RuntimeOwner) {
  // Listed first, so that none of them belongs to work accepted afterwards.
  const listed = await listOurs(runtime);
  await store.erase();
  await Promise.all([runtime.clear(listed), sleep(SETTLE_MS)]);
  await store.erase();

  const deadlineMs = store.nowMs() + NEW_OWNER_WITHIN_MS;
  let available = await readAvailability(store, ECS_RUNTIME);
  while (available === undefined && store.nowMs() < deadlineMs) {
    owner.checkLease();
    await sleep(POLL_MS);
    available = await readAvailability(store, ECS_RUNTIME);
  }
  return { containers: listed.flatMap(({ containers }) => containers).length, runtimeAvailable: available === true };
}
