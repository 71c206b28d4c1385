import type { ComputeEnvironment, Job, JobQueue } from "@slipway/batch-state";
import { mayHold } from "../resources/instance-types.ts";
import { canRun, takesNodes } from "../resources/platform.ts";

const TOO_MANY_VCPUS =
  "MISCONFIGURATION:COMPUTE_ENVIRONMENT_MAX_RESOURCE - CE(s) associated with the job queue cannot meet the CPU requirement of the job.";
const NO_INSTANCE_TYPE =
  "MISCONFIGURATION:JOB_RESOURCE_REQUIREMENT - The job resource requirement (vCPU/memory/GPU) is higher than that can be met by the CE(s) attached to the job queue.";
const UNDETERMINED = "UNDETERMINED - Batch job is blocked, root cause is undetermined.";

/** An unmanaged environment's instances are the user's business, so it has no bound. */
export function milliVcpuLimitOf({ computeResources }: ComputeEnvironment): number {
  return (computeResources?.maxvCpus ?? Infinity) * 1000;
}

export const takesJobs = ({ state, status }: ComputeEnvironment) => state === "ENABLED" && status === "VALID";

export const suits = (environment: ComputeEnvironment, { demand, nodes }: Job) =>
  canRun(environment, demand.platform) && (!nodes || takesNodes(environment));

/** Each node has an instance to itself, of the type that its range names, if it names one. */
function hasInstanceFor({ computeResources }: ComputeEnvironment, { demand, nodes }: Job): boolean {
  const needs = nodes?.ranges ?? [{ ...demand, instanceType: undefined }];
  return needs.every(({ instanceType, ...size }) => {
    const types = instanceType ? [instanceType] : computeResources?.instanceTypes;
    return !types?.length || types.some((type) => mayHold(type, size));
  });
}

/** The first environment, in the queue's order, with room for the job now. `inUse` is by environment ARN. */
export function environmentWithRoom(
  job: Job,
  environments: ComputeEnvironment[],
  inUse: Map<string, number>,
): ComputeEnvironment | undefined {
  return environments.find(
    (environment) =>
      takesJobs(environment) &&
      suits(environment, job) &&
      hasInstanceFor(environment, job) &&
      (inUse.get(environment.computeEnvironmentArn) ?? 0) + job.demand.milliVcpus <= milliVcpuLimitOf(environment),
  );
}

/** AWS's reason for a job that would not fit even if nothing else ran. */
export function blockedReasonOf(job: Job, environments: ComputeEnvironment[]): string | undefined {
  const suitable = environments.filter((environment) => suits(environment, job));
  if (suitable.length === 0) return UNDETERMINED;
  const largeEnough = suitable.filter((environment) => job.demand.milliVcpus <= milliVcpuLimitOf(environment));
  if (largeEnough.length === 0) return TOO_MANY_VCPUS;
  return largeEnough.some((environment) => hasInstanceFor(environment, job)) ? undefined : NO_INSTANCE_TYPE;
}

/** When the queue's `jobStateTimeLimitActions` cancel a job that is blocked for this reason, and with what words. */
export function timeLimitOf(
  job: Job,
  blockedReason: string,
  queue: JobQueue,
  timeScale: number,
): { atMs: number; reason: string } | undefined {
  const code = blockedReason.split(" ", 1)[0];
  const action = queue.jobStateTimeLimitActions.find(({ reason }) => reason === code);
  if (!action || job.runnableSinceMs === undefined) return undefined;
  return {
    atMs: job.runnableSinceMs + (action.maxTimeSeconds * 1000) / timeScale,
    reason: `Canceled by JobStateTimeLimit action due to reason: ${code}`,
  };
}
