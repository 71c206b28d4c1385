import { setTimeout as sleep } from "node:timers/promises";
import type { Driver } from "@slipway/drivers";
import { readEngineState } from "@slipway/engine-state";
import type { Store } from "@slipway/store";
import type { EngineOwner } from "../supervisor/engine-owner.ts";
import { clearRuntime, listOurs } from "./clear-runtime.ts";

/** Time for the calls between services that were under way to land. */
const SETTLE_MS = 100;
const POLL_MS = 20;
const NEW_OWNER_WITHIN_MS = 15_000;

/**
 * The engine's lease is erased with the rest, which fences off its supervisor in whatever process it runs.
 * The next one starts with nothing in memory, and its first pass removes any container that is missed here.
 */
export async function reset(store: Store, driver: Driver, owner: EngineOwner) {
  // Listed first, so that none of them belongs to work accepted afterwards.
  const containers = await listOurs(driver);
  await store.erase();
  await Promise.all([clearRuntime(driver, containers), sleep(SETTLE_MS)]);
  await store.erase();

  const deadlineMs = store.nowMs() + NEW_OWNER_WITHIN_MS;
  let engine = await readEngineState(store);
  while (!engine && store.nowMs() < deadlineMs) {
    owner.checkLease();
    await sleep(POLL_MS);
    engine = await readEngineState(store);
  }
  return { containers: containers.length, runtimeAvailable: engine?.available === true };
}
