import {
  type Job,
  type JobQueue,
  jobCounters,
  jobIndexes,
  jobs,
  parseLaneKey,
  rankOf,
  type ShareHistory,
  schedulingPolicies,
} from "@slipway/batch-state";
import { idsOf, type Reader } from "@slipway/store";
import { Shares } from "./shares.ts";

/** Reads a lane from its front, a little at first and more if it keeps being asked. */
class Lane {
  private readonly reader: Reader;
  private readonly key: string;
  private ahead: Job[] = [];
  private after: string | undefined;
  private step = 2;
  private isDrained = false;

  constructor(reader: Reader, key: string) {
    this.reader = reader;
    this.key = key;
  }

  get head(): Job | undefined {
    return this.ahead[0];
  }

  async read(): Promise<void> {
    while (this.ahead.length === 0 && !this.isDrained) {
      const hits = await this.reader.scan(jobIndexes.lane(this.key), { after: this.after, limit: this.step });
      this.ahead = (await this.reader.getMany(jobs, idsOf(hits))).filter(({ status }) => status === "RUNNABLE");
      this.after = hits.at(-1)?.position;
      this.isDrained = hits.length < this.step;
      this.step *= 4;
    }
  }

  advance(): void {
    this.ahead.shift();
  }
}

/** One share's lanes. They come in the order of their first jobs, of which `head` is the first. */
interface ShareLine {
  head: Job;
  lanes: Lane[];
}

async function lineOf(lanes: Lane[]): Promise<ShareLine | undefined> {
  await Promise.all(lanes.map((lane) => lane.read()));
  const ranked = lanes
    .flatMap((lane) => (lane.head ? { lane, head: lane.head } : []))
    .sort((a, b) => (rankOf(a.head) < rankOf(b.head) ? -1 : 1));
  return ranked[0] && { head: ranked[0].head, lanes: ranked.map(({ lane }) => lane) };
}

/** A queue's runnable jobs in the order of dispatch. After each `next`, call one of the methods that move on. */
export class QueueFront {
  private readonly shares: Shares;
  /** The share that goes next is last. */
  private readonly lines: ShareLine[];
  /** The lanes of the share that `next` last gave a job of, which has to take its place in `lines` again. */
  private current: Lane[] = [];

  private constructor(lines: ShareLine[], shares: Shares) {
    this.shares = shares;
    this.lines = lines.sort((a, b) => (this.precedes(a, b) ? 1 : -1));
  }

  static async open(reader: Reader, laneKeys: string[], shares: Shares): Promise<QueueFront> {
    const byShare = groupLanes(laneKeys, "share").values();
    const lines = await Promise.all(Array.from(byShare, (keys) => lineOf(keys.map((key) => new Lane(reader, key)))));
    return new QueueFront(
      lines.filter((line) => line !== undefined),
      shares,
    );
  }

  async next(): Promise<Job | undefined> {
    const moved = await lineOf(this.current);
    if (moved) this.lines.splice(this.placeOf(moved), 0, moved);
    const line = this.lines.pop();
    this.current = line?.lanes ?? [];
    return line?.head;
  }

  /** The job is dispatched, and counts against its share. */
  take(job: Job): void {
    this.shares.add(job.share ?? "", job.demand.milliVcpus);
    this.drop();
  }

  /** The job has left the queue without running. */
  drop(): void {
    this.current[0]?.advance();
  }

  /** The job holds up only those that need the same consumables. */
  skipLane(): void {
    this.current.shift();
  }

  /** The job holds up all behind it in its share. */
  skipShare(): void {
    this.current = [];
  }

  /** A binary search, since a queue can have thousands of shares. */
  private placeOf(line: ShareLine): number {
    let [low, high] = [0, this.lines.length];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const other = this.lines[middle];
      if (other && this.precedes(line, other)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Priority orders jobs within a share, never between shares. */
  private precedes({ head: a }: ShareLine, { head: b }: ShareLine): boolean {
    const byShare = this.shares.compare(a.share ?? "", b.share ?? "");
    return byShare === 0 ? a.order < b.order : byShare < 0;
  }
}

export function groupLanes(laneKeys: Iterable<string>, by: "queueArn" | "share"): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const key of laneKeys) {
    const name = parseLaneKey(key)[by];
    const group = groups.get(name) ?? [];
    groups.set(name, group);
    group.push(key);
  }
  return groups;
}

export async function readShares(
  reader: Reader,
  { jobQueueArn, schedulingPolicyArn }: JobQueue,
  { histories, ...time }: { histories: ShareHistory[]; nowMs: number; timeScale: number },
): Promise<Shares> {
  const [policy, inUse] = await Promise.all([
    schedulingPolicyArn ? reader.get(schedulingPolicies, schedulingPolicyArn) : undefined,
    reader.counters(jobCounters.shareVcpus(jobQueueArn)),
  ]);
  const history = histories.find(({ queueArn }) => queueArn === jobQueueArn);
  return new Shares({ policy: policy?.fairsharePolicy, history, inUse, ...time });
}
