import { type Scope, scopeKey } from "@slipway/aws-protocol";
import {
  availableQuantityOf,
  type ComputeEnvironment,
  consumableResources,
  environmentsOf,
  interruptIfStale,
  type Job,
  type JobQueue,
  jobCounters,
  jobQueues,
  jobs,
  parseLaneKey,
  place,
  requestStop,
  rootIdOf,
  type ShareHistory,
  schedulerStates,
} from "@slipway/batch-state";
import { readGeneration } from "@slipway/ecs-state";
import type { NextLook } from "@slipway/queues";
import type { Transaction } from "@slipway/store";
import { blockedReasonOf, environmentWithRoom, milliVcpuLimitOf, takesJobs, timeLimitOf } from "./capacity.ts";
import type { CapacityFaults } from "./capacity-faults.ts";
import { countNodeContainers, fitsOnHost, hasLiveNodes, placeOtherNodes } from "./place-nodes.ts";
import { openQueueFront, type QueueFront } from "./queue-front.ts";

const JOBS_PER_COMMIT = 100;
/** The longest that a policy can remember. */
const HISTORY_KEPT_MS = 7 * 86_400_000;

/** Another account or region may be what fills the host, and its jobs' ends do not wake this scheduler. */
const AWAIT_HOST_MS = 1_000;

interface Limits {
  timeScale: number;
  maxContainers: number;
}

interface Pass extends Limits {
  tx: Transaction;
  faults: CapacityFaults;
  generation: number;
  /** By ARN, with this pass's placements added. */
  vcpusInUse: Map<string, number>;
  consumablesInUse: Map<string, number>;
  /** Read when the first multi-node job needs it. */
  nodeContainers?: number;
  jobsMoved: number;
  againAtMs: number;
}

/** Starts the runnable jobs that have room, queue by queue in order of priority. Gives the time of the next pass. */
export async function placeJobs(
  tx: Transaction,
  scope: Scope,
  { timeScale, maxContainers }: Limits,
  faults: CapacityFaults,
): Promise<NextLook> {
  // Read before the counters: use rises only in a commit that rewrites this record.
  const [state, generation] = await Promise.all([tx.get(schedulerStates, scopeKey(scope)), readGeneration(tx)]);
  const [lanes, vcpusInUse, consumablesInUse] = await Promise.all([
    tx.counters(jobCounters.lanes(scope)),
    tx.counters(jobCounters.vcpus(scope)),
    tx.counters(jobCounters.consumables(scope)),
  ]);
  const pass: Pass = {
    tx,
    faults,
    timeScale,
    maxContainers,
    generation,
    vcpusInUse,
    consumablesInUse,
    jobsMoved: 0,
    againAtMs: Infinity,
  };
  const laneKeys = [...lanes.keys()];
  const histories = state?.histories ?? [];
  // A queue with nothing waiting is visited too while it has shares in use, to keep their history.
  const busy = histories.filter(({ shares }) => shares.some(({ inUse }) => inUse > 0));
  const queueArns = [...new Set([...laneKeys.map(parseLaneKey), ...busy].map(({ queueArn }) => queueArn))].sort();
  const queues = await tx.getMany(jobQueues, queueArns);

  const nextHistories = histories.filter(
    ({ queueArn, atMs }) => !queueArns.includes(queueArn) && tx.nowMs - atMs < HISTORY_KEPT_MS,
  );
  for (const queue of queues.sort((a, b) => b.priority - a.priority)) {
    const [front, environments] = await Promise.all([
      openQueueFront(tx, queue, { laneKeys, histories, nowMs: tx.nowMs, timeScale }),
      environmentsOf(tx, queue),
    ]);
    if (queue.status !== "DELETING") await serveQueue(pass, queue, front, environments);
    if (queue.schedulingPolicyArn) nextHistories.push({ queueArn: queue.jobQueueArn, ...front.shares.toHistory() });
  }

  if (pass.jobsMoved > 0 || useOf(histories) !== useOf(nextHistories)) {
    tx.put(schedulerStates, { scopeKey: scopeKey(scope), histories: nextHistories });
  }
  if (pass.jobsMoved >= JOBS_PER_COMMIT) return tx.nowMs;
  return pass.againAtMs === Infinity ? undefined : pass.againAtMs;
}

function useOf(histories: ShareHistory[]): string {
  const uses = histories.flatMap(({ queueArn, shares }) =>
    shares.flatMap(({ share, inUse }) => (inUse > 0 ? `${queueArn} ${share} ${inUse}` : [])),
  );
  return uses.sort().join();
}

async function serveQueue(
  pass: Pass,
  queue: JobQueue,
  front: QueueFront,
  environments: ComputeEnvironment[],
): Promise<void> {
  const { tx, vcpusInUse } = pass;
  const capacity = environments.filter(takesJobs).reduce((sum, environment) => sum + milliVcpuLimitOf(environment), 0);
  while (pass.jobsMoved < JOBS_PER_COMMIT) {
    const job = await front.next();
    if (!job) return;
    const { milliVcpus } = job.demand;
    const checked = checkFit(pass, await applyPendingStop(pass, job), queue, environments);
    const environment = checked.statusReason ? undefined : environmentWithRoom(job, environments, vcpusInUse);

    if (checked.status !== "RUNNABLE") {
      tx.put(jobs, checked);
      front.drop(job);
      pass.jobsMoved++;
    } else if (!(await hasConsumables(pass, job))) {
      tx.put(jobs, checked);
      front.skipLane(job);
    } else if (
      !environment ||
      !front.shares.allows(job.share ?? "", milliVcpus, capacity) ||
      !(await canStartNodes(pass, job))
    ) {
      tx.put(jobs, checked);
      front.skipShare(job);
    } else {
      await placeOtherNodes(tx, tx.put(jobs, place(job, environment, tx.nowMs)));
      if (job.nodes) pass.nodeContainers = (pass.nodeContainers ?? 0) + job.nodes.containers;
      add(vcpusInUse, environment.computeEnvironmentArn, milliVcpus);
      await takeConsumables(pass, job);
      front.take(job);
      pass.jobsMoved += job.nodes?.count ?? 1;
    }
  }
}

/** A stop takes a while to reach all the jobs that it covers, and none of them may start meanwhile. */
async function applyPendingStop({ tx, generation }: Pass, job: Job): Promise<Job> {
  const parentId = rootIdOf(job.id);
  const stop = parentId === job.id ? undefined : (await tx.get(jobs, parentId))?.stop;
  return stop ? requestStop(job, stop, tx.nowMs) : interruptIfStale(job, generation, tx.nowMs);
}

/** Gives a job that can never fit its reason, and cancels it once it is past the queue's time limit. */
function checkFit(pass: Pass, job: Job, queue: JobQueue, environments: ComputeEnvironment[]): Job {
  if (job.status !== "RUNNABLE") return job;
  const statusReason = blockedReasonOf(job, environments) ?? pass.faults.reasonFor(job, environments);
  const limit = statusReason === undefined ? undefined : timeLimitOf(job, statusReason, queue, pass.timeScale);
  if (limit && limit.atMs <= pass.tx.nowMs)
    return requestStop(job, { cause: "cancel", reason: limit.reason }, pass.tx.nowMs);
  if (limit) pass.againAtMs = Math.min(pass.againAtMs, limit.atMs);
  return statusReason === job.statusReason ? job : { ...job, statusReason };
}

async function canStartNodes(pass: Pass, job: Job): Promise<boolean> {
  if (!job.nodes) return true;
  if (await hasLiveNodes(pass.tx, job)) return false;
  pass.nodeContainers ??= await countNodeContainers(pass.tx);
  if (fitsOnHost(job, pass.nodeContainers, pass.maxContainers)) return true;
  pass.againAtMs = Math.min(pass.againAtMs, pass.tx.nowMs + AWAIT_HOST_MS);
  return false;
}

async function hasConsumables({ tx, consumablesInUse }: Pass, { demand }: Job): Promise<boolean> {
  for (const { arn, quantity } of demand.consumables ?? []) {
    const resource = await tx.get(consumableResources, arn);
    if (!resource || availableQuantityOf(resource, consumablesInUse.get(arn) ?? 0) < quantity) return false;
  }
  return true;
}

async function takeConsumables({ tx, consumablesInUse }: Pass, { demand }: Job): Promise<void> {
  for (const { arn, quantity } of demand.consumables ?? []) {
    add(consumablesInUse, arn, quantity);
    const resource = await tx.get(consumableResources, arn);
    const usedUp = resource?.resourceType === "NON_REPLENISHABLE" ? quantity : 0;
    // Written even when unchanged, so that a delete or update which read the old use must read it again.
    if (resource) tx.put(consumableResources, { ...resource, quantity: resource.quantity - usedUp });
  }
}

function add(amounts: Map<string, number>, key: string, amount: number): void {
  amounts.set(key, (amounts.get(key) ?? 0) + amount);
}
