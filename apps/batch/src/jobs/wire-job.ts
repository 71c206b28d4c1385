import type { Batch } from "@slipway/aws-protocol";
import {
  type Attempt,
  arrayIndexOf,
  clusterArnOfTask,
  containerInstanceArnOfTask,
  containerNameOf,
  DEFAULT_CONTAINER,
  isFinished,
  type Job,
  type JobSpec,
  jobArnOf,
  nextTaskArnOf,
  nodeRunBy,
  specOf,
} from "@slipway/batch-state";
import { STATUS_ORDER } from "@slipway/console-api";
import { logStreamNameOf } from "./log-stream.ts";
import { toEksDetail } from "./wire-pod.ts";

type Run = Pick<Attempt, "taskArn" | "startedAtMs" | "network" | "pod" | "containers">;

/** The attempt that the job's own fields describe. Between attempts there is none. */
function shownRunOf(job: Job): Run | undefined {
  if (job.placement?.awaitsMain) return undefined;
  if (job.placement) return { ...job.placement, containers: [] };
  const last = isFinished(job) ? job.attempts.at(-1) : undefined;
  // A node that never started in its job's last attempt may have in an earlier one.
  const isEarlier =
    last &&
    job.node &&
    job.node.index !== job.node.main &&
    last.taskArn !== nextTaskArnOf(job, clusterArnOfTask(last.taskArn));
  return isEarlier ? undefined : last;
}

export const startedAtOf = (job: Job) => shownRunOf(job)?.startedAtMs;

function commonFields(job: Job) {
  return {
    jobArn: jobArnOf(job),
    jobId: job.id,
    jobName: job.name,
    jobDefinition: job.definitionArn,
    status: job.status,
    statusReason: job.statusReason,
    shareIdentifier: job.share,
    createdAt: job.createdAtMs,
    startedAt: startedAtOf(job),
    stoppedAt: job.stoppedAtMs,
    isCancelled: job.stop?.cause === "cancel" || undefined,
    isTerminated: job.stop?.cause === "terminate" || undefined,
  };
}

export const capacityUsageOf = (milliVcpus: number) => [{ capacityUnit: "vCPU", quantity: milliVcpus / 1000 }];

/** `children` counts an array's children by status. */
export function toJobSummary(job: Job, children: Map<string, number> | undefined, nowMs: number): Batch.JobSummary {
  const container = shownRunOf(job)?.containers.find(({ name }) => name === DEFAULT_CONTAINER);
  const numNodes = nodeRunBy(job)?.count;
  return {
    ...commonFields(job),
    // The other two are on the runtime's clock.
    scheduledAt: job.scheduledAtMs && Math.min(job.scheduledAtMs, startedAtOf(job) ?? job.stoppedAtMs ?? Infinity),
    capacityUsage: capacityUsageOf(job.demand.milliVcpus),
    container: container && { exitCode: container.exitCode, reason: container.reason },
    arrayProperties: arrayDetailOf(job, children, nowMs),
    nodeProperties: numNodes === undefined ? undefined : { numNodes, ...nodeDetailsOf(job) },
  };
}

export function toJobDetail(
  job: Job,
  spec: JobSpec,
  children: Map<string, number> | undefined,
  nowMs: number,
): Batch.JobDetail {
  const run = shownRunOf(job);
  const { container, task, pod } = specOf(job, spec);
  const containers = task?.containers.map((properties, i) => ({ ...properties, name: containerNameOf(properties, i) }));
  const single = container && { name: DEFAULT_CONTAINER, logConfiguration: container.logConfiguration };
  const attempts = job.attempts.map(
    (attempt): Batch.AttemptDetail => ({
      startedAt: attempt.startedAtMs,
      stoppedAt: attempt.stoppedAtMs,
      statusReason: attempt.statusReason,
      container: single && { ...whereOf(job, attempt), ...resultOf(job, single, attempt) },
      taskProperties: containers && [
        {
          ...whereOf(job, attempt),
          containers: containers.map((each) => ({ name: each.name, ...resultOf(job, each, attempt) })),
        },
      ],
    }),
  );
  const common = commonFields(job);
  const detail: Batch.JobDetail = {
    ...common,
    isCancelled: common.isCancelled ?? false,
    isTerminated: common.isTerminated ?? false,
    jobQueue: job.queueArn,
    schedulingPriority: job.priority,
    attempts,
    eksAttempts: [],
    dependsOn: spec.dependsOn,
    parameters: spec.parameters,
    retryStrategy: spec.retryStrategy,
    timeout: job.timeoutSeconds === undefined ? undefined : { attemptDurationSeconds: job.timeoutSeconds },
    tags: spec.tags,
    propagateTags: spec.propagateTags,
    platformCapabilities: spec.platformCapabilities ?? [],
    consumableResourceProperties: spec.consumableResourceProperties,
    arrayProperties: arrayDetailOf(job, children, nowMs),
    container: single && { ...container, ...whereOf(job, run), ...resultOf(job, single, run) },
    ecsProperties: containers && {
      taskProperties: [
        {
          ...task,
          ...whereOf(job, run),
          containers: containers.map((each) => ({ ...each, ...resultOf(job, each, run) })),
        },
      ],
    },
    nodeDetails: nodeDetailsOf(job),
    ...(pod && toEksDetail(pod, job.attempts, run)),
  };
  if (!job.nodes) return detail;
  // The job's attempts are its main node's, but its containers are shown only by the nodes.
  const nodeProperties = {
    numNodes: job.nodes.count,
    mainNode: job.nodes.main,
    nodeRangeProperties: nodeRangesOf(spec),
  };
  return { ...detail, container: undefined, ecsProperties: undefined, eksProperties: undefined, nodeProperties };
}

function nodeDetailsOf({ node }: Job): Batch.NodeDetails | undefined {
  return node && { nodeIndex: node.index, isMainNode: node.index === node.main };
}

function nodeRangesOf({ nodeRanges = [] }: JobSpec): Batch.NodeRangeProperty[] {
  return nodeRanges.map(({ task, pod, overridden: _, ...range }) => ({
    ...range,
    ecsProperties: task && { taskProperties: [task] },
    eksProperties: pod && { podProperties: pod },
  }));
}

function whereOf({ demand }: Job, run: Run | undefined) {
  const isOnInstance = run && demand.platform !== "FARGATE";
  return {
    taskArn: run?.taskArn,
    containerInstanceArn: isOnInstance ? containerInstanceArnOfTask(run.taskArn) : undefined,
  };
}

function resultOf(
  job: Job,
  container: { name: string; logConfiguration?: Batch.LogConfiguration },
  run: Run | undefined,
) {
  const { exitCode, reason } = run?.containers.find(({ name }) => name === container.name) ?? {};
  // Other jobs use their instance's interface on AWS.
  const hasInterface = job.node || job.demand.platform === "FARGATE";
  const hasRun = run && (run.startedAtMs !== undefined || exitCode !== undefined);
  return {
    exitCode,
    reason,
    logStreamName: hasRun ? logStreamNameOf(job, container, run.taskArn) : undefined,
    networkInterfaces: hasInterface && run?.network ? [run.network] : [],
  };
}

function arrayDetailOf(
  job: Job,
  children: Map<string, number> | undefined,
  nowMs: number,
): Batch.ArrayPropertiesDetail | undefined {
  if (!job.array) {
    const index = arrayIndexOf(job.id);
    return index === undefined ? undefined : { index, statusSummary: {} };
  }
  const counts = new Map(children);
  // The children that have no record yet, or never will.
  const rest = job.array.size - [...counts.values()].reduce((sum, count) => sum + count, 0);
  const restStatus = isFinished(job) ? job.status : job.stop ? "FAILED" : "SUBMITTED";
  counts.set(restStatus, (counts.get(restStatus) ?? 0) + rest);
  const statusSummary = Object.fromEntries(STATUS_ORDER.map((status) => [status, counts.get(status) ?? 0]));
  return { size: job.array.size, statusSummary, statusSummaryLastUpdatedAt: job.stoppedAtMs ?? nowMs };
}
