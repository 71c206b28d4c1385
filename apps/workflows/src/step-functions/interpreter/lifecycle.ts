// An execution's start, end and redrive.
import type { Transaction } from "@slipway/store";
import { RUNTIME } from "../language/errors.ts";
import { EXECUTION_QUEUE } from "../queues.ts";
import { type Execution, executions, historyEntries, progresses } from "../records/execution.ts";
import type { SignalOf, Stamper } from "../records/signal.ts";
import { newThread, threads } from "../records/thread.ts";
import { haltThread } from "./halt.ts";
import { MOST_EVENTS, type Turn, WHOLE } from "./turn.ts";

const DAY_MS = 86_400_000;
const LONGEST_RUN_MS = { STANDARD: 365 * DAY_MS, EXPRESS: 300_000 };

export type Start = Omit<Execution, "status" | "order" | "startedAtMs" | "redriveCount">;

export function begin(tx: Transaction, stamper: Stamper, start: Start, startAt: string, roleArn: string): Execution {
  const { id, arn, input, versionArn: stateMachineVersionArn, aliasArn: stateMachineAliasArn } = start;
  const details = { input, inputDetails: WHOLE, roleArn, stateMachineVersionArn, stateMachineAliasArn };
  const event = { timestamp: tx.nowMs / 1000, id: 1, previousEventId: 0, executionStartedEventDetails: details };
  tx.put(historyEntries, { executionId: id, event: { type: "ExecutionStarted", ...event } });
  tx.put(progresses, { executionId: id, lastEventId: 1, serial: 0, invocations: [] });
  tx.put(threads, newThread({ id, executionId: id, stateName: startAt, input, lastEventId: 0, dueAtMs: tx.nowMs }));
  tx.wake(EXECUTION_QUEUE, arn);
  const order = stamper.nextOrder();
  return tx.put(executions, { ...start, status: "RUNNING", order, startedAtMs: tx.nowMs, redriveCount: 0 });
}

/** AWS's own limits do not follow the time scale, which would leave an express execution no time for its work. */
export function deadlineOf(turn: Turn): number {
  const { type, parent, startedAtMs, redrivenAtMs = startedAtMs } = turn.execution;
  const seconds = parent ? undefined : turn.program.definition.TimeoutSeconds;
  return Math.min(redrivenAtMs + LONGEST_RUN_MS[type], seconds ? turn.after(seconds * 1000, redrivenAtMs) : Infinity);
}

/** The end that a limit brings about now, if any. */
export function overrunOf(turn: Turn): SignalOf<"end"> | undefined {
  const { lastEventId } = turn.progress;
  if (turn.tx.nowMs >= deadlineOf(turn)) return { kind: "end", status: "TIMED_OUT", outcome: {} };
  if (turn.execution.type === "EXPRESS" || lastEventId < MOST_EVENTS - 1) return undefined;
  const cause = `The execution reached the maximum number of history events (${MOST_EVENTS}).`;
  return { kind: "end", status: "FAILED", outcome: { failure: { error: RUNTIME, cause } }, lastEventId };
}

export async function end(turn: Turn, { status, outcome, lastEventId = 0 }: SignalOf<"end">): Promise<void> {
  const { tx, execution } = turn;
  const { output, failure = {} } = outcome;
  await haltThread(turn, execution.id);
  if (status === "SUCCEEDED") {
    turn.record("ExecutionSucceeded", lastEventId, {
      executionSucceededEventDetails: { output, outputDetails: WHOLE },
    });
  } else if (status === "FAILED") turn.record("ExecutionFailed", lastEventId, { executionFailedEventDetails: failure });
  else if (status === "ABORTED")
    turn.record("ExecutionAborted", lastEventId, { executionAbortedEventDetails: failure });
  else turn.record("ExecutionTimedOut", lastEventId, { executionTimedOutEventDetails: failure });
  turn.execution = tx.put(executions, { ...execution, ...outcome, status, stoppedAtMs: tx.nowMs });
  // Only its parent aborts a child without asking to hear of it, and it has counted that one already.
  if (!execution.parent || (status === "ABORTED" && !outcome.failure)) return;
  const { executionArn, threadId, fanOutId, index } = execution.parent;
  turn.post(executionArn, { kind: "childEnded", threadId, fanOutId, index, status, outcome });
}

export async function redrive(turn: Turn, redriveToken?: string): Promise<void> {
  const { tx, execution, progress } = turn;
  const redriveCount = execution.redriveCount + 1;
  const reopened = { status: "RUNNING", failure: undefined, stoppedAtMs: undefined, redrivenAtMs: tx.nowMs } as const;
  turn.execution = tx.put(executions, { ...execution, ...reopened, redriveCount, redriveToken });
  const details = { executionRedrivenEventDetails: { redriveCount } };
  await resumeThread(turn, execution.id, turn.record("ExecutionRedriven", progress.lastEventId, details));
}

/** A halted thread tries its state again, with all its retries. It keeps its fan-out, and so what has succeeded. */
export async function resumeThread(turn: Turn, threadId: string, lastEventId: number): Promise<void> {
  const thread = await turn.tx.get(threads, threadId);
  if (!thread) throw new Error(`The thread ${threadId} is not stored`);
  const phase = thread.entered ? "retrying" : "entering";
  turn.tx.put(threads, { ...thread, phase, dueAtMs: turn.tx.nowMs, retries: {}, lastEventId });
  turn.ready.push(threadId);
}
