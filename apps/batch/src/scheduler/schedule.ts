import { parseScopeKey } from "@slipway/aws-protocol";
import { jobCounters, jobIndexes } from "@slipway/batch-state";
import { ECS_RUNTIME, isRuntimeAvailable } from "@slipway/engine-state";
import type { NextLook } from "@slipway/queues";
import type { OperationContext } from "../operation.ts";
import { admitJobs } from "./admission-pass.ts";
import { placeJobs, type SchedulerMemory } from "./placement-pass.ts";

const AWAIT_ENGINE_MS = 500;

/** One round for an account and region. With no runtime, nothing moves: jobs stay SUBMITTED. */
export async function schedule(
  { store, settings }: OperationContext,
  key: string,
  memory: SchedulerMemory,
): Promise<NextLook> {
  const scope = parseScopeKey(key);
  if (!(await isRuntimeAvailable(store, ECS_RUNTIME, store.nowMs()))) {
    const [submitted, lanes] = await Promise.all([
      store.size(jobIndexes.submitted(scope)),
      store.counters(jobCounters.lanes(scope)),
    ]);
    return submitted + lanes.size > 0 ? store.nowMs() + AWAIT_ENGINE_MS : undefined;
  }
  const hasMore = await admitJobs(store, scope);
  const againAtMs = await store.transact((tx) => placeJobs(tx, scope, { store, settings, ...memory }));
  return hasMore ? store.nowMs() : againAtMs;
}
