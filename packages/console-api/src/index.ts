// What the routes under `/_slipway/<app>/console/` answer. The web page imports this, so it holds no server code.
import type { Batch, Ecs, Scope } from "@slipway/aws-protocol";
import type { LogSource } from "./log-sources.ts";

/** In the order that a job goes through them. */
export const STATUS_ORDER = [
  "SUBMITTED",
  "PENDING",
  "RUNNABLE",
  "STARTING",
  "RUNNING",
  "SUCCEEDED",
  "FAILED",
] as const satisfies Batch.JobStatus[];

export interface EnvironmentUse {
  name: string;
  type: string;
  state: string;
  status: string;
  cluster: string;
  vcpusInUse: number;
  /** Absent where there is no bound. */
  maxVcpus?: number;
}

export interface QueueUse {
  name: string;
  state: string;
  status: string;
  priority: number;
  environments: string[];
  vcpusInUse: number;
  /** By status. An array counts once. */
  jobs: Record<string, number>;
}

export interface Capacity {
  queues: QueueUse[];
  environments: EnvironmentUse[];
  /** There are more queues or environments than these. */
  isCut: boolean;
}

export interface JobRow extends Batch.JobSummary {
  queue: string;
}

/** Newest first. A filtered page can be short, or empty, and still have a next. */
export interface Listing<T> {
  items: T[];
  next?: string;
}

export interface ArrayStates {
  /** One digit for each child: its status's place in `STATUS_ORDER`. */
  states: string;
}

export interface JobGraph {
  nodes: { id: string; name: string; status: Batch.JobStatus; arraySize?: number }[];
  /** `to` depends on `from`: on all of it, on one child, or child by child. */
  edges: { from: string; to: string; childIndex?: number; isPaired?: boolean }[];
  isCut: boolean;
}

export interface TaskRow extends Ecs.Task {
  id: string;
  /** The Batch job that it is an attempt of. */
  jobId?: string;
  /** The names of the containers whose end is the task's. */
  essential: string[];
  /** Those of essential containers come first. */
  logs: LogSource[];
}

export interface Repair {
  atMs: number;
  kind: string;
  subject: string;
  action: string;
  /** The subject's, if it is a job or a task. */
  arn?: string;
}

export interface ScopesInUse {
  scopes: Scope[];
}

export interface ExecutionRow {
  arn: string;
  name: string;
  machine: string;
  status: string;
  startedAtMs: number;
  stoppedAtMs?: number;
}

export interface ExecutionGraph {
  nodes: { name: string; type: string; status: string }[];
  edges: { from: string; to: string }[];
}

/** What one of an execution's states started. */
export interface StartedWork {
  state: string;
  kind: "job" | "task" | "execution" | "mapRun";
  id: string;
  atMs: number;
}

export interface ExecutionView extends ExecutionRow {
  sentence: string;
  input: string;
  output?: string;
  error?: string;
  cause?: string;
  graph: ExecutionGraph;
  work: StartedWork[];
  /** Only the end of its history was read. */
  isCut: boolean;
}

export interface ListenerRow {
  loadBalancerName: string;
  listenerArn: string;
  protocol: string;
  port: number;
  url: string;
  /** Why nothing answers there. */
  problem?: string;
}

export * from "./log-sources.ts";
