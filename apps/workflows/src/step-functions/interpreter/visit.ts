import { isoTime } from "@slipway/aws-protocol";
import type { State } from "../language/definition.ts";
import { Evaluator } from "../language/evaluator.ts";
import type { JsonObject } from "../language/json.ts";
import { type Thread, threads } from "../records/thread.ts";
import type { EventDetails, EventType, Turn } from "./turn.ts";

/** A thread's stay in one state, for the length of one step. `thread` is a draft, which `save` stores. */
export class Visit {
  readonly turn: Turn;
  readonly thread: Thread;
  readonly name: string;
  readonly state: State;
  readonly #stored: Thread;

  constructor(turn: Turn, thread: Thread) {
    this.turn = turn;
    this.thread = { ...thread };
    this.name = thread.stateName;
    this.state = turn.program.state(thread.stateName);
    this.#stored = thread;
  }

  /** Adds an event that follows the thread's last. */
  record(type: EventType, details?: EventDetails): void {
    this.thread.lastEventId = this.turn.record(type, this.thread.lastEventId, details, this.name);
  }

  /** What the thread does next. It forgets what it waited for until now. */
  become(phase: Thread["phase"], awaited: Pick<Thread, "dueAtMs" | "callId" | "fanOutId"> = {}): void {
    Object.assign(this.thread, { phase, dueAtMs: undefined, callId: undefined, fanOutId: undefined }, awaited);
  }

  async evaluator(): Promise<Evaluator> {
    const { turn, thread, name, state } = this;
    const RetryCount = Object.values(thread.retries).reduce((sum, count) => sum + count, 0);
    const State = {
      Name: name,
      EnteredTime: isoTime(thread.entered?.atMs ?? turn.tx.nowMs),
      ...(["Task", "Map", "Parallel"].includes(state.Type) && { RetryCount }),
    };
    return new Evaluator({
      name,
      state,
      input: turn.parse(thread.input),
      context: { ...turn.context(), State },
      variables: await this.#variablesOf(thread),
      newId: turn.stamper.newId,
    });
  }

  save(): void {
    const { turn, thread } = this;
    if (thread.phase === "done") turn.tx.delete(threads, this.#stored);
    else if (Object.entries(thread).some(([field, value]) => value !== Reflect.get(this.#stored, field))) {
      turn.tx.put(threads, thread);
      if (thread.dueAtMs !== undefined && thread.dueAtMs <= turn.tx.nowMs) turn.ready.push(thread.id);
    }
  }

  async #variablesOf({ variables, parent }: Thread): Promise<JsonObject> {
    const outer = parent && (await this.turn.tx.get(threads, parent.threadId));
    const own = Object.entries(variables).map(([name, text]) => [name, this.turn.parse(text)]);
    return { ...(outer && (await this.#variablesOf(outer))), ...Object.fromEntries(own) };
  }
}
