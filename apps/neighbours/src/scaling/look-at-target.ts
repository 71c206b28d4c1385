// An alarm or a new bound wakes a target. One look plans a change and stores it. The next makes it, through ECS's API.
import { AwsError, createClient, type Ecs, ecsService } from "@slipway/aws-protocol";
import type { NextLook } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import { minuteMs } from "../cloudwatch/metrics/sampling.ts";
import { addActivity } from "./activities.ts";
import { planScaling } from "./plan-scaling.ts";
import { hasWork, serviceOf, type Target, targets } from "./target.ts";

const RETRY_AFTER_MS = 1_000;

const isOutage = (error: unknown) => error instanceof AwsError && (error.status >= 500 || /Throttl/.test(error.code));

/** Nothing unless it is active. */
export async function findService(
  { gateway }: AppContext,
  target: Pick<Target, "scope" | "resourceId">,
): Promise<Ecs.Service | undefined> {
  const { cluster, service } = serviceOf(target);
  try {
    const ecs = createClient(ecsService, gateway);
    const { services = [] } = await ecs(target.scope, "DescribeServices", { cluster, services: [service] });
    return services.find(({ status }) => status === "ACTIVE");
  } catch (error) {
    if (error instanceof AwsError && !isOutage(error)) return undefined;
    throw error;
  }
}

export async function lookAtTarget(context: AppContext, id: string): Promise<NextLook> {
  const { store } = context;
  try {
    const target = await store.get(targets, id);
    await (target?.change ? makeChange(context, id, target, target.change) : planChange(context, id));
    return undefined;
  } catch (error) {
    if (isOutage(error)) return store.nowMs() + RETRY_AFTER_MS;
    throw error;
  }
}

function planChange(context: AppContext, id: string): Promise<void> {
  const {
    store,
    settings: { timeScale },
  } = context;
  return store.transact(async (tx) => {
    const target = await tx.get(targets, id);
    if (!target || target.change || !hasWork(target)) return;
    const service = await findService(context, target);
    const { desiredCount = 0, runningCount = 0, deployments = [] } = service ?? {};
    const clock = { nowMs: tx.nowMs, timeScale, minuteMs: minuteMs(timeScale), newId: store.newId };
    const planned = planScaling(target, { desiredCount, runningCount, isDeploying: deployments.length > 1, ...clock });
    tx.put(targets, service ? planned : { ...planned, change: undefined });
  });
}

async function makeChange(
  { store, gateway }: AppContext,
  id: string,
  target: Target,
  change: NonNullable<Target["change"]>,
) {
  let failure: string | undefined;
  try {
    const update = { ...serviceOf(target), desiredCount: change.count };
    await createClient(ecsService, gateway)(target.scope, "UpdateService", update);
  } catch (error) {
    if (!(error instanceof AwsError) || isOutage(error)) throw error;
    failure = error.message;
  }
  await store.transact(async (tx) => {
    const stored = await tx.get(targets, id);
    if (stored?.change?.id !== change.id) return;
    tx.put(targets, { ...stored, change: undefined });
    await addActivity(tx, store, target, change, failure);
  });
}
