import { type Job, jobs, place, rootIdOf } from "@slipway/batch-state";
import type { Reader } from "@slipway/store";
import { judgeJob, type QueueSituation } from "./judge-job.ts";
import type { NodeRoom } from "./place-nodes.ts";
import { QueueFront } from "./queue-front.ts";

const JOBS_PER_TURN = 100;
/** Another account or region may be what fills the host, and its jobs' ends do not wake this scheduler. */
const AWAIT_HOST_MS = 1_000;

export interface JobChange {
  before: Job;
  after: Job;
}

/** What one pass does in one queue. */
export interface Turn {
  changes: JobChange[];
  /** The jobs that hold up their lanes or shares. */
  waiting: Job[];
  /** It stopped at `JOBS_PER_TURN`. */
  hasMore: boolean;
  /** When time alone calls for another turn, or Infinity. */
  againAtMs: number;
}

/** Judges a queue's runnable jobs in the order of dispatch, reading only as far as it gets. It writes nothing. */
export async function planTurn(
  reader: Reader,
  laneKeys: string[],
  situation: QueueSituation,
  nodeRoom: NodeRoom,
): Promise<Turn> {
  const { room, shares, nowMs } = situation;
  const front = await QueueFront.open(reader, laneKeys, shares);
  const parents = new Map<string, Job | undefined>();
  const turn: Turn = { changes: [], waiting: [], hasMore: false, againAtMs: Infinity };

  for (let moved = 0; moved < JOBS_PER_TURN; ) {
    const job = await front.next();
    if (!job) return turn;
    const rootId = rootIdOf(job.id);
    if (rootId !== job.id && !parents.has(rootId)) parents.set(rootId, await reader.get(jobs, rootId));
    let verdict = judgeJob(job, parents.get(rootId), situation);
    const obstacle = verdict.kind === "place" ? await nodeRoom.take(job) : undefined;
    if (obstacle) {
      const untilMs = obstacle === "full-host" ? nowMs + AWAIT_HOST_MS : undefined;
      verdict = {
        kind: "wait",
        job: job.statusReason ? { ...job, statusReason: undefined } : job,
        holdsUp: "share",
        untilMs,
      };
    }

    const after = verdict.kind === "place" ? place(job, verdict.environment, nowMs) : verdict.job;
    if (after !== job) turn.changes.push({ before: job, after });
    if (verdict.kind === "place") {
      room.take(job, verdict.environment);
      front.take(job);
      moved += job.nodes?.count ?? 1;
    } else if (verdict.kind === "end") {
      front.drop();
      moved++;
    } else {
      turn.waiting.push(job);
      turn.againAtMs = Math.min(turn.againAtMs, verdict.untilMs ?? Infinity);
      if (verdict.holdsUp === "lane") front.skipLane();
      else front.skipShare();
    }
  }
  return { ...turn, hasMore: true, againAtMs: nowMs };
}
