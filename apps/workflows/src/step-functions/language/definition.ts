// The States Language, as it is once `validate` has passed it. A text in JSONata may stand for a number.
import type { Json, JsonObject } from "./json.ts";

export type QueryLanguage = "JSONPath" | "JSONata";
export type StateType = "Task" | "Wait" | "Pass" | "Succeed" | "Fail" | "Choice" | "Parallel" | "Map";

export interface Graph {
  StartAt: string;
  States: Record<string, State>;
  ProcessorConfig?: { Mode?: "INLINE" | "DISTRIBUTED"; ExecutionType?: "STANDARD" | "EXPRESS" };
}

export interface Definition extends Graph {
  QueryLanguage?: QueryLanguage;
  TimeoutSeconds?: number;
}

/** A way out of a state: the state's own, a choice rule's or a catcher's. */
export interface Exit {
  Next?: string;
  Assign?: JsonObject;
  Output?: Json;
  ResultPath?: string | null;
}

export interface Retrier {
  ErrorEquals: string[];
  IntervalSeconds?: number;
  MaxAttempts?: number;
  BackoffRate?: number;
  MaxDelaySeconds?: number;
  JitterStrategy?: "FULL" | "NONE";
}

export interface Catcher extends Exit {
  ErrorEquals: string[];
}

/** Its comparison is one more member, named for the operator. */
export interface ChoiceRule extends Exit {
  Condition?: boolean | string;
  Variable?: string;
  And?: ChoiceRule[];
  Or?: ChoiceRule[];
  Not?: ChoiceRule;
}

export interface Invocation {
  Resource?: string;
  Parameters?: Json;
  Arguments?: Json;
}

/** Fields that have a twin ending in `Path` are read by name, through `Evaluator.setting`. */
export interface State extends Exit, Invocation {
  Type: StateType;
  QueryLanguage?: QueryLanguage;
  InputPath?: string | null;
  OutputPath?: string | null;
  ResultSelector?: Json;
  Result?: Json;
  SecondsPath?: string;
  TimestampPath?: string;
  Retry?: Retrier[];
  Catch?: Catcher[];
  Credentials?: JsonObject;
  Choices?: ChoiceRule[];
  Default?: string;
  Branches?: Graph[];
  ItemProcessor?: Graph;
  Iterator?: Graph;
  Items?: Json;
  ItemsPath?: string;
  ItemSelector?: Json;
  ItemReader?: Invocation & { ReaderConfig?: JsonObject };
  ItemBatcher?: { BatchInput?: Json };
  ResultWriter?: Invocation & { WriterConfig?: { Transformation?: string; OutputType?: string } };
  Label?: string;
}

export const processorOf = (state: State) => state.ItemProcessor ?? state.Iterator;
export const isDistributed = (state: State) => processorOf(state)?.ProcessorConfig?.Mode === "DISTRIBUTED";

export function graphsIn(state: State): Graph[] {
  const processor = processorOf(state);
  return processor ? [processor] : (state.Branches ?? []);
}

/** A definition whose states can be found by name, which is unique among all its branches. */
export class Program {
  readonly definition: Definition;
  readonly #states = new Map<string, State>();

  constructor(definition: Definition) {
    this.definition = definition;
    this.#add(definition);
  }

  has(name: string): boolean {
    return this.#states.has(name);
  }

  state(name: string): State {
    const state = this.#states.get(name);
    if (!state) throw new Error(`The definition has no state ${name}`);
    return state;
  }

  #add({ States }: Graph): void {
    for (const [name, state] of Object.entries(States)) {
      this.#states.set(name, { QueryLanguage: this.definition.QueryLanguage ?? "JSONPath", ...state });
      for (const graph of graphsIn(state)) this.#add(graph);
    }
  }
}
