// One pass over an account and region:
// 1. Load the room that is free, and the queues that have runnable jobs.
// 2. Plan a turn for each, in order of priority. A turn is short, so a long queue holds up no other.
// 3. Commit all the turns together, if the jobs that they change are still as they were read.
import { isDeepStrictEqual } from "node:util";
import { type Scope, scopeKey } from "@slipway/aws-protocol";
import {
  type ComputeEnvironment,
  consumableResources,
  environmentArnsOf,
  environmentsOf,
  type JobQueue,
  jobCounters,
  jobQueues,
  jobs,
  parseLaneKey,
  queueMark,
  rootIdOf,
  type ShareHistory,
  schedulerStates,
} from "@slipway/batch-state";
import { readGeneration } from "@slipway/engine-state";
import type { NextLook } from "@slipway/queues";
import { idsOf, type Reader, type Transaction } from "@slipway/store";
import type { CapacityFaults } from "./capacity-faults.ts";
import { NodeRoom, placeOtherNodes } from "./place-nodes.ts";
import { type JobChange, planTurn, type Turn } from "./plan-turn.ts";
import { groupLanes, readShares } from "./queue-front.ts";
import { Room } from "./room.ts";
import type { Shares } from "./shares.ts";
import { type Stall, type Stalls, stallOf, stillHolds } from "./stalls.ts";

/** The longest that a policy can remember. */
const HISTORY_KEPT_MS = 7 * 86_400_000;

/** What a process keeps from one pass to the next. */
export interface SchedulerMemory {
  faults: CapacityFaults;
  stalls: Stalls;
}

interface PassContext extends SchedulerMemory {
  /** Jobs are planned from this, unguarded. Changes to those that only wait would otherwise keep undoing the pass. */
  store: Reader;
  settings: { timeScale: number; maxContainers: number };
}

interface LoadedQueue {
  queue: JobQueue;
  environments: ComputeEnvironment[];
  shares: Shares;
  laneKeys: string[];
  changeMark: string;
}

interface Loaded {
  scopeKey: string;
  nowMs: number;
  generation: number;
  histories: ShareHistory[];
  room: Room;
  /** In order of priority. */
  queues: LoadedQueue[];
}

/** Starts the runnable jobs that have room. Gives the time of the next pass. */
export async function placeJobs(tx: Transaction, scope: Scope, context: PassContext): Promise<NextLook> {
  const loaded = await load(tx, scope, context.settings.timeScale);
  const turns = await planTurns(loaded, context);
  const changes = turns.flatMap((turn) => turn.changes);
  if (!(await areCurrent(tx, changes))) return tx.nowMs;
  await write(tx, loaded, changes);
  const againAtMs = Math.min(...turns.map((turn) => turn.againAtMs));
  return againAtMs === Infinity ? undefined : againAtMs;
}

const isBusy = ({ shares }: ShareHistory) => shares.some(({ inUse }) => inUse > 0);

const consumableArnsOf = (laneKeys: Iterable<string>) =>
  new Set([...laneKeys].flatMap((key) => parseLaneKey(key).consumableArns));

async function load(tx: Transaction, scope: Scope, timeScale: number): Promise<Loaded> {
  const { nowMs } = tx;
  // Read before the counters: use rises only in a commit that rewrites this record.
  const [state, generation] = await Promise.all([tx.get(schedulerStates, scopeKey(scope)), readGeneration(tx)]);
  const [lanes, vcpusInUse, consumablesInUse] = await Promise.all([
    tx.counters(jobCounters.lanes(scope)),
    tx.counters(jobCounters.vcpus(scope)),
    tx.counters(jobCounters.consumables(scope)),
  ]);
  const histories = state?.histories ?? [];
  const lanesByQueue = groupLanes(lanes.keys(), "queueArn");
  // A queue with nothing waiting is loaded too while it has shares in use, to keep their history.
  const busy = histories.filter(isBusy);
  const queueArns = new Set([...lanesByQueue.keys(), ...busy.map(({ queueArn }) => queueArn)]);
  const [found, consumables] = await Promise.all([
    tx.getMany(jobQueues, [...queueArns].sort()),
    tx.getMany(consumableResources, [...consumableArnsOf(lanes.keys())]),
  ]);
  const loadQueue = async (queue: JobQueue): Promise<LoadedQueue> => {
    // Before all that it stands for.
    const changeMark = await tx.changeMark(queueMark(queue.jobQueueArn));
    const [environments, shares] = await Promise.all([
      environmentsOf(tx, queue),
      readShares(tx, queue, { histories, nowMs, timeScale }),
    ]);
    return { queue, environments, shares, changeMark, laneKeys: lanesByQueue.get(queue.jobQueueArn) ?? [] };
  };
  const queues = await Promise.all(found.sort((a, b) => b.priority - a.priority).map(loadQueue));
  const room = new Room(vcpusInUse, consumablesInUse, consumables);
  return { scopeKey: scopeKey(scope), nowMs, generation, histories, room, queues };
}

async function planTurns(loaded: Loaded, { store, settings, faults, stalls }: PassContext): Promise<Turn[]> {
  const { room, generation, nowMs } = loaded;
  const nodeRoom = new NodeRoom(store, settings.maxContainers);
  const stalled = new Map<string, Stall>();
  const turns: Turn[] = [];
  /** Queues that were still starting jobs when their turn ended. */
  const cutShort: LoadedQueue[] = [];

  for (const each of loaded.queues) {
    const { queue, environments, shares, laneKeys, changeMark } = each;
    if (queue.status === "DELETING" || cutShort.some((other) => goesBefore(other, each))) continue;
    const situation = { queue, environments, shares, room, faults, generation, nowMs, timeScale: settings.timeScale };
    const inputs = JSON.stringify([changeMark, laneKeys, queue, environments, shares.policy, generation, faults.ids]);
    const known = stalls.get(loaded.scopeKey)?.get(queue.jobQueueArn);
    const holds = known && stillHolds(known, inputs, situation);
    const turn = holds ? known.turn : await planTurn(store, laneKeys, situation, nodeRoom);
    const stall = holds ? known : stallOf(turn, inputs, situation);
    if (stall) stalled.set(queue.jobQueueArn, stall);
    if (turn.hasMore && turn.changes.some(({ after }) => after.placement)) cutShort.push(each);
    turns.push(turn);
  }
  if (stalled.size > 0) stalls.set(loaded.scopeKey, stalled);
  else stalls.delete(loaded.scopeKey);
  return turns;
}

/** Priority counts only between queues that need the same environment or consumable resource. */
function goesBefore(a: LoadedQueue, b: LoadedQueue): boolean {
  const needsOf = ({ queue, laneKeys }: LoadedQueue) => [...environmentArnsOf(queue), ...consumableArnsOf(laneKeys)];
  const needed = needsOf(b);
  return a.queue.priority > b.queue.priority && needsOf(a).some((arn) => needed.includes(arn));
}

/** Reads the jobs again, and the arrays of those that start, which also has the commit guarded by them. */
async function areCurrent(tx: Transaction, changes: JobChange[]): Promise<boolean> {
  const planned = changes.map(({ before }) => before);
  const rootIds = new Set(changes.flatMap(({ after }) => (after.placement ? rootIdOf(after.id) : [])));
  const [current, roots] = await Promise.all([tx.getMany(jobs, idsOf(planned)), tx.getMany(jobs, [...rootIds])]);
  return isDeepStrictEqual(current, planned) && !roots.some(({ array, stop }) => array && stop);
}

async function write(tx: Transaction, loaded: Loaded, changes: JobChange[]): Promise<void> {
  for (const { after } of changes) {
    tx.put(jobs, after);
    if (after.placement) await placeOtherNodes(tx, after);
  }
  // Written even when unchanged, so that a delete or update which read the old use must read it again.
  for (const resource of loaded.room.drawnOn.values()) tx.put(consumableResources, resource);
  const histories = historiesAfter(loaded);
  if (changes.some(({ after }) => after.placement) || useOf(histories) !== useOf(loaded.histories))
    tx.put(schedulerStates, { scopeKey: loaded.scopeKey, histories });
}

function historiesAfter({ histories, queues, nowMs }: Loaded): ShareHistory[] {
  const isLoaded = (arn: string) => queues.some(({ queue }) => queue.jobQueueArn === arn);
  return [
    ...histories.filter((each) => !isLoaded(each.queueArn) && !isBusy(each) && nowMs - each.atMs < HISTORY_KEPT_MS),
    ...queues.flatMap(({ queue, shares }) =>
      queue.schedulingPolicyArn ? { queueArn: queue.jobQueueArn, ...shares.toHistory() } : [],
    ),
  ];
}

function useOf(histories: ShareHistory[]): string {
  const uses = histories.flatMap(({ queueArn, shares }) =>
    shares.flatMap(({ share, inUse }) => (inUse > 0 ? `${queueArn} ${share} ${inUse}` : [])),
  );
  return uses.sort().join();
}
