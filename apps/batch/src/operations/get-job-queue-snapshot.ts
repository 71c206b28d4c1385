import { type Batch, scopeKey } from "@slipway/aws-protocol";
import { jobArnOf, jobCounters, schedulerStates } from "@slipway/batch-state";
import { capacityUsageOf } from "../jobs/wire-job.ts";
import type { Operation } from "../operation.ts";
import { requireJobQueue } from "../resources/job-queue.ts";
import { groupLanes, QueueFront, readShares } from "../scheduler/queue-front.ts";

const MOST_JOBS = 100;
const MOST_SHARES = 20;

export const getJobQueueSnapshot: Operation<"GetJobQueueSnapshot"> = async (
  { jobQueue },
  { store, scope, settings },
) => {
  const [queue, state, lanes] = await Promise.all([
    requireJobQueue(store, scope, jobQueue),
    store.get(schedulerStates, scopeKey(scope)),
    store.counters(jobCounters.lanes(scope)),
  ]);
  const nowMs = store.nowMs();
  const histories = state?.histories ?? [];
  const shares = await readShares(store, queue, { histories, nowMs, timeScale: settings.timeScale });
  const inUse = [...shares.inUse].sort(([, a], [, b]) => b - a);
  const laneKeys = groupLanes(lanes.keys(), "queueArn").get(queue.jobQueueArn) ?? [];
  const front = await QueueFront.open(store, laneKeys, shares);

  const jobs: Batch.FrontOfQueueJobSummary[] = [];
  for (let job = await front.next(); job && jobs.length < MOST_JOBS; job = await front.next()) {
    jobs.push({ jobArn: jobArnOf(job), earliestTimeAtPosition: job.runnableSinceMs });
    front.take(job);
  }
  const topCapacityUtilization = inUse
    .slice(0, MOST_SHARES)
    .map(([shareIdentifier, amount]) => ({ shareIdentifier, capacityUsage: capacityUsageOf(amount) }));
  return {
    frontOfQueue: { jobs, lastUpdatedAt: nowMs },
    queueUtilization: {
      totalCapacityUsage: capacityUsageOf(inUse.reduce((sum, [, amount]) => sum + amount, 0)),
      fairshareUtilization: queue.schedulingPolicyArn
        ? { activeShareCount: inUse.length, topCapacityUtilization }
        : undefined,
      lastUpdatedAt: nowMs,
    },
  };
};
