import type { Batch, Ecs, Logs } from "@slipway/aws-protocol";
import type {
  ArrayStates,
  Capacity,
  ExecutionRow,
  ExecutionView,
  JobGraph,
  JobRow,
  ListenerRow,
  Listing,
  Repair,
  ScopesInUse,
  TaskRow,
} from "@slipway/console-api";
import { currentPlace, DEFAULT_SCOPE, isValidScope, type Query, queryString } from "./place.ts";

const ANSWER_WITHIN_MS = 15_000;

export class ApiError extends Error {
  /** 0 if no answer came. */
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export const missing = (message: string) => new ApiError(404, "NotFoundException", message);

export interface Health {
  status: "ok" | "starting" | "unavailable";
  redis?: { available: boolean; detail?: string };
  runtime?: { name: string; available: boolean; detail: string };
  services?: Record<string, string>;
}

export interface Why {
  sentence: string;
  relatedJobIds: string[];
}

interface Call {
  service?: string;
  region?: string;
  target?: string;
  input?: object;
  /** Calls with the same id and input take effect once. */
  invocationId?: string;
}

async function send(url: string, { service = "slipway", region, target, input, invocationId }: Call = {}) {
  const { scope: chosen } = currentPlace();
  const scope = isValidScope(chosen) ? chosen : DEFAULT_SCOPE;
  // Slipway reads the account, region and service from this header, and checks no signature.
  const credential = `${scope.account}/20000101/${region ?? scope.region}/${service}/aws4_request`;
  const headers = new Headers({
    authorization: `AWS4-HMAC-SHA256 Credential=${credential}`,
    "x-slipway-caller": "console",
  });
  if (input) headers.set("content-type", target ? "application/x-amz-json-1.1" : "application/json");
  if (target) headers.set("x-amz-target", target);
  if (invocationId) headers.set("amz-sdk-invocation-id", invocationId);
  try {
    const response = await fetch(url, {
      method: input ? "POST" : "GET",
      headers,
      body: JSON.stringify(input),
      cache: "no-store",
      signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
    });
    return { status: response.status, body: await response.json() };
  } catch {
    throw new ApiError(0, "NoAnswer", "Slipway is not answering.");
  }
}

async function call<T>(url: string, options?: Call): Promise<T> {
  const { status, body } = await send(url, options);
  if (status !== 200) throw new ApiError(status, body.__type, body.message ?? `Slipway answered ${status}.`);
  return body;
}

type Operations<All> = Record<keyof All, { input: object; output: object }>;

function targetApi<All extends Operations<All>>(service: string, prefix: string) {
  return <Name extends keyof All & string>(name: Name, input: All[Name]["input"], region?: string) =>
    call<All[Name]["output"]>("/", { service, region, target: `${prefix}.${name}`, input });
}

export const ecs = targetApi<Ecs.Operations>("ecs", "AmazonEC2ContainerServiceV20141113");
export const logs = targetApi<Logs.Operations>("logs", "Logs_20140328");

export function batch<Name extends keyof Batch.Operations>(
  name: Name,
  input: Batch.Operations[Name]["input"],
  invocationId?: string,
) {
  return call<Batch.Operations[Name]["output"]>(`/v1/${name.toLowerCase()}`, { service: "batch", input, invocationId });
}

const own = <T>(path: string[], query: Query = {}) =>
  call<T>(`/_slipway/${path.map(encodeURIComponent).join("/")}${queryString(query)}`);

/** Slipway's own routes. */
export const slipway = {
  /** It has a body even when its status is 503. */
  health: async (): Promise<Health> => (await send("/_slipway/health")).body,
  program: () => own<{ command: string[] }>(["program"]),
  capacity: () => own<Capacity>(["batch", "console", "capacity"]),
  jobs: (query: Query) => own<Listing<JobRow>>(["batch", "console", "jobs"], query),
  graph: (id: string) => own<JobGraph>(["batch", "console", "jobs", id, "graph"]),
  children: (id: string) => own<ArrayStates>(["batch", "console", "jobs", id, "children"]),
  resubmission: (id: string) => own<Batch.SubmitJobRequest>(["batch", "console", "jobs", id, "resubmission"]),
  why: (id: string) => own<Why>(["batch", "why", id]),
  executions: (query: Query) => own<Listing<ExecutionRow>>(["states", "console", "executions"], query),
  execution: (execution: string) => own<ExecutionView>(["states", "console", "execution"], { execution }),
  listeners: () => own<{ listeners: ListenerRow[] }>(["load-balancer", "urls"]),
  scopes: () => own<ScopesInUse>(["ecs-runtime", "console", "scopes"]),
  repairs: () => own<Listing<Repair>>(["ecs-runtime", "console", "repairs"]),
  tasks: async (ids: string[]) =>
    ids.length > 0 ? (await own<Listing<TaskRow>>(["ecs-runtime", "console", "tasks"], { ids: ids.join() })).items : [],
  tasksIn: (cluster: string, query: Query) =>
    own<Listing<TaskRow>>(["ecs-runtime", "console", "clusters", cluster, "tasks"], query),
};
