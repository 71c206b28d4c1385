// One look at an execution:
// 1. It takes in the signals that wait for it: news of its calls and child executions, a stop or a redrive.
// 2. It runs each thread that is due until that has to wait, which may start further threads.
// 3. It commits the threads, the history and any new calls together, and says when the next thread is due.
import type { NextLook } from "@slipway/queues";
import { idsOf, type Store, type Transaction } from "@slipway/store";
import { choose } from "../language/choice.ts";
import { delayOf, failureOf, pass } from "../language/simple-states.ts";
import { abandonCall } from "../records/call.ts";
import { executions } from "../records/execution.ts";
import { fanOuts } from "../records/fan-out.ts";
import { type Signal, signals, signalsFor } from "../records/signal.ts";
import { dueThreadsOf, threads } from "../records/thread.ts";
import { carryOn, hearOfChild, hearOfS3, openFanOut } from "./fan-out.ts";
import { haltFanOut } from "./halt.ts";
import { fail, failureFrom, leave } from "./leave.ts";
import { deadlineOf, end, overrunOf, redrive } from "./lifecycle.ts";
import { hearOfTask, scheduleTask } from "./task.ts";
import { Turn, type TurnContext, WHOLE } from "./turn.ts";
import { Visit } from "./visit.ts";

const TAKEN_PER_TURN = 100;

export async function advance(store: Store, timeScale: number, arn: string): Promise<NextLook> {
  const { turn, hasMore } = await store.transact((tx) => takeTurn(tx, { stamper: store, timeScale }, arn));
  if (hasMore) return store.nowMs();
  if (turn?.execution.status !== "RUNNING") return undefined;
  const [first] = await store.scan(dueThreadsOf(turn.execution.id), { limit: 1 });
  return Math.min(deadlineOf(turn), first ? Number(first.order) : Infinity);
}

async function takeTurn(tx: Transaction, context: TurnContext, arn: string) {
  const [execution, hits] = await Promise.all([
    tx.get(executions, arn),
    tx.scan(signalsFor(arn), { limit: TAKEN_PER_TURN }),
  ]);
  const [waiting, turn, due] = await Promise.all([
    tx.getMany(signals, idsOf(hits)),
    execution && Turn.open(tx, context, execution),
    execution ? tx.scan(dueThreadsOf(execution.id), { limit: TAKEN_PER_TURN }) : [],
  ]);
  let taken = 0;
  for (const entry of waiting) {
    if (turn?.isSpent) break;
    tx.delete(signals, entry);
    taken++;
    if (turn) await deliver(turn, entry.signal);
  }
  if (turn) {
    turn.ready.push(...idsOf(due.filter(({ order }) => Number(order) <= tx.nowMs)));
    await runThreads(turn);
    turn.close();
  }
  return { turn, hasMore: taken < waiting.length || taken === TAKEN_PER_TURN };
}

async function runThreads(turn: Turn): Promise<void> {
  const { tx } = turn;
  await tx.getMany(threads, turn.ready);
  while (turn.execution.status === "RUNNING") {
    const overrun = overrunOf(turn);
    if (overrun) return end(turn, overrun);
    const id = turn.isSpent ? undefined : turn.ready.shift();
    if (id === undefined) return;
    const thread = await tx.get(threads, id);
    if (thread?.dueAtMs === undefined || thread.dueAtMs > tx.nowMs) continue;
    await step(new Visit(turn, thread), proceed);
    await deliver(turn);
  }
}

/** Handles a signal, and all those that follow from it within the execution. */
async function deliver(turn: Turn, first = turn.inbox.shift()): Promise<void> {
  for (let signal = first; signal; signal = turn.inbox.shift()) await hear(turn, signal);
}

async function hear(turn: Turn, signal: Signal): Promise<void> {
  const { tx, execution } = turn;
  if (signal.kind === "redrive") return redriveChild(turn);
  if (execution.status !== "RUNNING") return;
  if (signal.kind === "end") return end(turn, signal);
  const thread = await tx.get(threads, signal.threadId);
  if (thread?.phase !== "calling" && thread?.phase !== "joining") return;
  if ("callId" in signal ? signal.callId !== thread.callId : signal.fanOutId !== thread.fanOutId) return;
  const fanOut = thread.fanOutId === undefined ? undefined : await tx.get(fanOuts, thread.fanOutId);
  await step(new Visit(turn, thread), async (visit) => {
    if (!fanOut) return "callId" in signal ? hearOfTask(visit, signal) : undefined;
    if (signal.kind === "childEnded") return hearOfChild(visit, fanOut, signal);
    if (signal.kind === "refill") return carryOn(visit, fanOut);
    if (signal.kind === "callEnded") return hearOfS3(visit, fanOut, signal);
  });
}

/** A child may have succeeded just as its map run was halted, which then did not hear of it. */
async function redriveChild(turn: Turn): Promise<void> {
  const { status, parent, output } = turn.execution;
  if (status === "RUNNING" || !parent) return;
  if (status !== "SUCCEEDED") return redrive(turn);
  const { executionArn, threadId, fanOutId, index } = parent;
  turn.post(executionArn, { kind: "childEnded", threadId, fanOutId, index, status, outcome: { output } });
}

/** An error in the state's fields fails the state, wherever in its work it comes up. */
async function step(visit: Visit, work: (visit: Visit) => Promise<void>): Promise<void> {
  const { turn, thread } = visit;
  turn.spend();
  try {
    await work(visit);
  } catch (error) {
    const failure = failureFrom(visit, error);
    const fanOut = thread.fanOutId === undefined ? undefined : await turn.tx.get(fanOuts, thread.fanOutId);
    if (fanOut) await haltFanOut(turn, fanOut, visit.name, thread.lastEventId);
    await abandonCall(turn.tx, thread.callId);
    await fail(visit, failure);
  }
  visit.save();
}

/** What a thread does when it is due. */
async function proceed(visit: Visit): Promise<void> {
  const { turn, thread, state, name } = visit;
  if (thread.phase === "entering") {
    const previousEventId = thread.lastEventId;
    visit.record(`${state.Type}StateEntered`, {
      stateEnteredEventDetails: { name, input: thread.input, inputDetails: WHOLE },
    });
    thread.entered = { eventId: thread.lastEventId, previousEventId, atMs: turn.tx.nowMs };
  }
  if (state.Type === "Task") return scheduleTask(visit);
  if (state.Type === "Map" || state.Type === "Parallel") return openFanOut(visit);
  const evaluator = await visit.evaluator();
  if (state.Type === "Pass") return leave(visit, await pass(evaluator));
  if (state.Type === "Choice") return leave(visit, await choose(evaluator));
  if (state.Type === "Fail") return fail(visit, await failureOf(evaluator));
  if (state.Type === "Succeed" || thread.phase === "waiting") return leave(visit, await evaluator.leave());
  visit.become("waiting", { dueAtMs: turn.after(await delayOf(evaluator, turn.tx.nowMs)) });
}
