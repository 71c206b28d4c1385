import {
  arrayIndexOf,
  type ComputeEnvironment,
  interruptIfStale,
  type Job,
  type JobQueue,
  requestStop,
} from "@slipway/batch-state";
import { blockedReasonOf, milliVcpuLimitOf, takesJobs, timeLimitOf } from "./capacity.ts";
import type { CapacityFaults } from "./capacity-faults.ts";
import type { Room } from "./room.ts";
import type { Shares } from "./shares.ts";

export interface QueueSituation {
  queue: JobQueue;
  environments: ComputeEnvironment[];
  shares: Shares;
  room: Room;
  faults: Pick<CapacityFaults, "reasonFor">;
  /** The restart marker's generation. */
  generation: number;
  nowMs: number;
  timeScale: number;
}

export type Verdict =
  | { kind: "place"; environment: ComputeEnvironment }
  /** It ends without running. */
  | { kind: "end"; job: Job }
  /** `job` has the reason, if it can never fit. `untilMs` is its queue's time limit for that reason. */
  | { kind: "wait"; job: Job; holdsUp: "lane" | "share"; untilMs?: number };

/** Decides what becomes of the job that is next in its queue. `parent` is its array's. It does no I/O. */
export function judgeJob(job: Job, parent: Job | undefined, situation: QueueSituation): Verdict {
  const { queue, environments, shares, room, faults, generation, nowMs, timeScale } = situation;
  // A stop takes a while to reach all of an array's children. None may start meanwhile, and to end them here too
  // would have the two commits undo each other.
  if (parent?.stop && (arrayIndexOf(job.id) ?? 0) >= (parent.array?.stopSentTo ?? 0))
    return { kind: "wait", job, holdsUp: "lane" };
  const stopped = parent?.stop ? requestStop(job, parent.stop, nowMs) : interruptIfStale(job, generation, nowMs);
  if (stopped !== job) return { kind: "end", job: stopped };

  const statusReason = blockedReasonOf(job, environments) ?? faults.reasonFor(job, environments);
  const limit = statusReason === undefined ? undefined : timeLimitOf(job, statusReason, queue, timeScale);
  if (limit && limit.atMs <= nowMs)
    return { kind: "end", job: requestStop(job, { cause: "cancel", reason: limit.reason }, nowMs) };

  const marked = statusReason === job.statusReason ? job : { ...job, statusReason };
  const wait = (holdsUp: "lane" | "share"): Verdict => ({ kind: "wait", job: marked, holdsUp, untilMs: limit?.atMs });
  if (!room.hasConsumablesFor(job)) return wait("lane");
  const environment = statusReason ? undefined : room.environmentFor(job, environments);
  const capacity = environments.filter(takesJobs).reduce((sum, each) => sum + milliVcpuLimitOf(each), 0);
  const mayStart = environment && shares.allows(job.share ?? "", job.demand.milliVcpus, capacity);
  return mayStart ? { kind: "place", environment } : wait("share");
}
