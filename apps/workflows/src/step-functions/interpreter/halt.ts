import { abandonCall } from "../records/call.ts";
import { childIdOf, children, type FanOut, fanOuts } from "../records/fan-out.ts";
import { threads } from "../records/thread.ts";
import type { EventType, Turn } from "./turn.ts";

const ABORTABLE = ["Task", "Wait", "Map", "Parallel"];

/**
 * Stops a thread and all below it, and keeps them for a redrive. With `afterEventId`, the history says so; it does
 * not when the whole execution ends.
 */
export async function haltThread(turn: Turn, threadId: string, afterEventId?: number): Promise<void> {
  const { tx } = turn;
  const thread = await tx.get(threads, threadId);
  if (!thread || thread.phase === "halted") return;
  await abandonCall(tx, thread.callId);
  const fanOut = thread.fanOutId === undefined ? undefined : await tx.get(fanOuts, thread.fanOutId);
  if (fanOut) await haltFanOut(turn, fanOut, thread.stateName, afterEventId);
  const { Type } = turn.program.state(thread.stateName);
  if (afterEventId !== undefined && thread.entered && ABORTABLE.includes(Type)) {
    turn.record(`${Type}StateAborted` as EventType, afterEventId);
  }
  tx.put(threads, { ...thread, phase: "halted", dueAtMs: undefined, callId: undefined });
}

export async function haltFanOut(turn: Turn, fanOut: FanOut, name: string, afterEventId?: number): Promise<FanOut> {
  const { tx } = turn;
  const running = await tx.getMany(
    children,
    fanOut.running.map((index) => childIdOf(fanOut.id, index)),
  );
  for (const child of running) {
    const { index, threadId, executionArn } = child;
    tx.put(children, { ...child, status: "ABORTED" });
    if (executionArn) turn.post(executionArn, { kind: "end", status: "ABORTED", outcome: {} });
    if (!threadId) continue;
    if (afterEventId !== undefined && turn.program.state(name).Type === "Map") {
      turn.record("MapIterationAborted", afterEventId, { mapIterationAbortedEventDetails: { name, index } });
    }
    await haltThread(turn, threadId, afterEventId);
  }
  let { mapRun } = fanOut;
  if (mapRun?.status === "RUNNING") mapRun = { ...mapRun, status: "ABORTED", stoppedAtMs: tx.nowMs };
  return tx.put(fanOuts, { ...fanOut, running: [], mapRun });
}
