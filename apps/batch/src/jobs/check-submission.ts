import { type Batch, batchErrors } from "@slipway/aws-protocol";
import type { ComputeEnvironment, JobDefinition, JobQueue } from "@slipway/batch-state";
import { checkCount, checkPriority, checkRange, demand } from "../resources/input-checks.ts";
import { isServiceQueue } from "../resources/job-queue.ts";
import { canRun, platformOf, takesNodes } from "../resources/platform.ts";
import { NO_SAGEMAKER } from "./refusals.ts";

const MOST_REQUEST_BYTES = 30 * 1024;
const JOB_NAME = /^[A-Za-z0-9][\w-]{0,127}$/;
const SHARE = /^[\w-]{1,255}\*?$/;

/** What can be checked before anything is read. */
export function checkSubmission(request: Batch.SubmitJobRequest): void {
  const { jobName, arrayProperties, dependsOn = [], schedulingPriorityOverride, shareIdentifier } = request;
  demand(Buffer.byteLength(JSON.stringify(request)) <= MOST_REQUEST_BYTES, "Job size must be less than 30KiB.");
  demand(JOB_NAME.test(jobName), "Job name should match valid pattern");
  checkRange("Array Job size", arrayProperties?.size, 2, 10_000);
  checkPriority("schedulingPriorityOverride", schedulingPriorityOverride);
  demand(!shareIdentifier || SHARE.test(shareIdentifier), "shareIdentifier should match valid pattern");
  checkCount("dependsOn", dependsOn, 20);
  for (const { jobId, type } of dependsOn) {
    demand(jobId || type === "SEQUENTIAL", "A dependency needs a jobId, unless its type is SEQUENTIAL.");
    demand(arrayProperties?.size || (jobId && type !== "N_TO_N"), `A dependency of type ${type} needs an array job.`);
  }
}

export interface OwnLimits {
  maxContainers: number;
  maxWaitingJobs: number;
}

/** Slipway's limits, not AWS's. The refusal is no throttle, for an SDK's retries would not outlast a full backlog. */
export function checkOwnLimits(
  submitted: { jobs: number; containers: number },
  waiting: number,
  { maxContainers, maxWaitingJobs }: OwnLimits,
): void {
  if (submitted.containers > maxContainers) {
    throw batchErrors.client(
      `The job's ${submitted.containers} containers must all run at once, and Slipway's --max-containers is ${maxContainers}.`,
    );
  }
  if (waiting + submitted.jobs > maxWaitingJobs) {
    throw batchErrors.client(
      `Too many waiting jobs: ${submitted.jobs} more would make ${waiting + submitted.jobs}, and Slipway's --max-waiting-jobs is ${maxWaitingJobs}.`,
    );
  }
}

export function checkQueueAccepts(
  queue: JobQueue,
  environments: ComputeEnvironment[],
  definition: JobDefinition,
  request: Batch.SubmitJobRequest,
): void {
  if (queue.state !== "ENABLED") throw batchErrors.client(`JobQueue ${queue.jobQueueArn} not ENABLED.`);
  if (isServiceQueue(queue)) throw batchErrors.client(`${queue.jobQueueArn} is a SageMaker queue. ${NO_SAGEMAKER}`);
  const isForEks = definition.containerOrchestrationType === "EKS";
  if (environments.some(({ eksConfiguration }) => Boolean(eksConfiguration) !== isForEks)) {
    throw batchErrors.client("A job definition and a job queue must both be for EKS, or both for ECS.");
  }
  if (queue.schedulingPolicyArn) {
    if (!request.shareIdentifier)
      throw batchErrors.client("shareIdentifier is required for a job queue with a fair share scheduling policy.");
  } else if (request.shareIdentifier || request.schedulingPriorityOverride) {
    // The missing space is AWS's.
    throw batchErrors.client(
      "Job with shareIdentifier or schedulingPriority can onlybe submitted to job queue with fair share scheduling policy.",
    );
  }
  const platform = platformOf(definition);
  if (!environments.some((environment) => canRun(environment, platform))) {
    throw batchErrors.client(
      `Job Queue is attached to Compute Environment that can not run Jobs with capability ${platform}`,
    );
  }
  if (definition.nodeProperties && !environments.some(takesNodes))
    throw batchErrors.client("Multi-node jobs need a MANAGED compute environment of type EC2, and not SPOT.");
}
