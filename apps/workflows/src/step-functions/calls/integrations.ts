// The optimised integrations: how each starts its work, and for `.sync` how it tells the end and stops it.
import { batchService, type Ecs, type Events, ecsService, parseJson, type ServiceApi } from "@slipway/aws-protocol";
import { eventsService } from "@slipway/aws-protocol/events";
import { sqsService } from "@slipway/aws-protocol/sqs";
import { stepFunctionsService } from "@slipway/aws-protocol/stepfunctions";
import { TASK_FAILED } from "../language/errors.ts";
import { isObject, type Json, type JsonObject } from "../language/json.ts";
import type { Pattern } from "../language/resource.ts";
import { type Connection, TaskFailure } from "./connection.ts";
import { toApiInput, toResult, UnfitParameters } from "./members.ts";

export interface Request {
  connection: Connection;
  parameters: Json;
  pattern: Pattern;
}

export interface Accepted {
  result: Json;
  /** What `check` and `stop` are given. */
  started?: string[];
}

export interface Runner {
  start(request: Request): Promise<Accepted>;
  /** Gives the result, or nothing while the work goes on. It throws if the work failed. */
  check?(request: Request, started: string[]): Promise<Json | undefined>;
  stop?(request: Request, started: string[]): Promise<unknown>;
}

const STOP_REASON = "The Task state in AWS Step Functions execution was aborted or timed out.";

/** The API that receives it checks it against the type. */
const inputOf = <Input>({ model }: ServiceApi, operation: string, parameters: Json, takesJsonAsText = false) =>
  toApiInput(model, model.operations[operation]?.input ?? "", parameters, takesJsonAsText) as Input;
const resultOf = ({ model }: ServiceApi, shape: string, value: object) =>
  toResult(model, shape, value as Json, false) as JsonObject;
const isSync = ({ pattern }: Request) => pattern.startsWith(".sync");
const failedWith = (description: Json) => new TaskFailure(TASK_FAILED, JSON.stringify(description));

const batch: Runner = {
  async start(request) {
    const { connection, parameters } = request;
    const job = await connection.to(batchService, isSync(request))(
      "SubmitJob",
      inputOf(batchService, "SubmitJob", parameters),
    );
    return {
      result: { ...resultOf(batchService, "SubmitJobResponse", job), ...connection.metadata() },
      started: [job.jobId],
    };
  },
  async check({ connection }, jobs) {
    const [job] = (await connection.to(batchService)("DescribeJobs", { jobs })).jobs ?? [];
    if (!job) throw new TaskFailure(TASK_FAILED, `The job ${jobs} no longer exists.`);
    if (job.status === "FAILED") throw failedWith(resultOf(batchService, "JobDetail", job));
    return job.status === "SUCCEEDED" ? resultOf(batchService, "JobDetail", job) : undefined;
  },
  stop: ({ connection }, [jobId = ""]) => connection.to(batchService)("TerminateJob", { jobId, reason: STOP_REASON }),
};

/** A sidecar that is killed once the work is done does not fail its task. */
async function hasSucceeded(connection: Connection, { containers = [], stopCode, taskDefinitionArn = "" }: Ecs.Task) {
  if (stopCode !== "EssentialContainerExited") return false;
  const failed = containers.filter(({ exitCode }) => exitCode !== 0);
  if (failed.length === 0) return true;
  const { taskDefinition } = await connection.to(ecsService)("DescribeTaskDefinition", {
    taskDefinition: taskDefinitionArn,
  });
  const sidecars = taskDefinition?.containerDefinitions?.filter(({ essential }) => essential === false) ?? [];
  return failed.every(({ name }) => sidecars.some((sidecar) => sidecar.name === name));
}

const clusterOf = (taskArn: string) => taskArn.split("/")[1];

const ecs: Runner = {
  async start(request) {
    const { connection, parameters, pattern } = request;
    const input = inputOf<Ecs.RunTaskRequest>(ecsService, "RunTask", parameters);
    const refused = ["Count", "StartedBy"].find((field) => isObject(parameters) && field in parameters);
    if (refused) throw new UnfitParameters(`The field '${refused}' is not supported by Step Functions`);
    const startedBy = isSync(request) ? "AWS Step Functions" : undefined;
    const answer = await connection.to(ecsService, isSync(request))("RunTask", { ...input, startedBy });
    const result = resultOf(ecsService, "RunTaskResponse", answer);
    if (pattern && answer.failures?.length) throw new TaskFailure("AmazonECS.Unknown", JSON.stringify(result.Failures));
    return {
      result: { ...result, ...connection.metadata() },
      started: answer.tasks?.map(({ taskArn = "" }) => taskArn),
    };
  },
  async check({ connection }, [arn = ""]) {
    const { tasks: [task] = [] } = await connection.to(ecsService)("DescribeTasks", {
      cluster: clusterOf(arn),
      tasks: [arn],
    });
    if (!task) throw new TaskFailure(TASK_FAILED, `The task ${arn} no longer exists.`);
    if (task.lastStatus !== "STOPPED") return undefined;
    const result = resultOf(ecsService, "Task", task);
    if (await hasSucceeded(connection, task)) return result;
    throw failedWith(result);
  },
  stop: ({ connection }, [task = ""]) =>
    connection.to(ecsService)("StopTask", { cluster: clusterOf(task), task, reason: STOP_REASON }),
};

const states: Runner = {
  async start(request) {
    const { connection, parameters } = request;
    const call = connection.to(stepFunctionsService, isSync(request));
    const answer = await call("StartExecution", inputOf(stepFunctionsService, "StartExecution", parameters, true));
    const result = { ...resultOf(stepFunctionsService, "StartExecutionOutput", answer), ...connection.metadata() };
    return { result, started: [answer.executionArn] };
  },
  async check({ connection, pattern }, [executionArn = ""]) {
    const execution = await connection.to(stepFunctionsService)("DescribeExecution", { executionArn });
    if (execution.status === "RUNNING") return undefined;
    const result = resultOf(stepFunctionsService, "DescribeExecutionOutput", execution);
    if (execution.status !== "SUCCEEDED") throw failedWith(result);
    const { input = "{}", output = "{}" } = execution;
    return pattern === ".sync:2" ? ({ ...result, Input: parseJson(input), Output: parseJson(output) } as Json) : result;
  },
  stop: ({ connection }, [executionArn = ""]) =>
    connection.to(stepFunctionsService)("StopExecution", { executionArn, cause: STOP_REASON }),
};

const sqs: Runner = {
  async start({ connection, parameters }) {
    const answer = await connection.to(sqsService)("SendMessage", inputOf(sqsService, "SendMessage", parameters, true));
    return { result: { ...resultOf(sqsService, "SendMessageResult", answer), ...connection.metadata() } };
  },
};

const events: Runner = {
  async start({ connection, parameters }) {
    const { Entries = [], ...input } = inputOf<Partial<Events.PutEventsRequest>>(
      eventsService,
      "PutEvents",
      parameters,
      true,
    );
    const about = [connection.machineArn, connection.executionArn];
    const entries = Array.isArray(Entries)
      ? Entries.map((entry) => ({ ...entry, Resources: about.concat(entry.Resources ?? []) }))
      : Entries;
    const answer = await connection.to(eventsService)("PutEvents", { ...input, Entries: entries });
    const result = resultOf(eventsService, "PutEventsResponse", answer);
    if (answer.FailedEntryCount) throw new TaskFailure("EventBridge.FailedEntry", JSON.stringify(result));
    return { result };
  },
};

export const OPTIMISED: Record<string, Runner> = { batch, ecs, states, sqs, events };
