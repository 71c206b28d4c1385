import { setTimeout as sleep } from "node:timers/promises";
import { Batch, type JobDetail, type SubmitJobRequest } from "@aws-sdk/client-batch";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { ExplainedError, interrupted } from "./program.ts";

export const IMAGE = process.env.SLIPWAY_DEMO_IMAGE || "busybox";

const POLL_MS = 5;
/** Leaves time for a slow pull. */
const FINISH_WITHIN_MS = 600_000;

interface Following {
  /** A status at which to stop, short of the job's end. */
  until?: string;
  pollMs?: number;
  onStatus?(status: string): void;
}

let clientsMade = 0;

/** Runs jobs through the official SDK, with the calls that it would make to AWS. */
export class JobClient {
  /** Also the name of the environment and of the definition. */
  readonly queue = `demo-${++clientsMade}`;
  private readonly batch: Batch;
  private readonly logs: CloudWatchLogs;

  /** Makes a compute environment, a queue and a job definition. */
  static async create(endpoint: string): Promise<JobClient> {
    const client = new JobClient(endpoint);
    await client.batch.createComputeEnvironment({
      computeEnvironmentName: client.queue,
      type: "MANAGED",
      computeResources: {
        type: "EC2",
        maxvCpus: 256,
        subnets: ["subnet-1"],
        instanceTypes: ["optimal"],
        securityGroupIds: ["sg-1"],
        instanceRole: "ecsInstanceRole",
      },
    });
    await client.batch.createJobQueue({
      jobQueueName: client.queue,
      priority: 1,
      computeEnvironmentOrder: [{ order: 1, computeEnvironment: client.queue }],
    });
    await client.batch.registerJobDefinition({
      jobDefinitionName: client.queue,
      type: "container",
      containerProperties: {
        image: IMAGE,
        resourceRequirements: [
          { type: "VCPU", value: "1" },
          { type: "MEMORY", value: "128" },
        ],
      },
    });
    return client;
  }

  private constructor(endpoint: string) {
    // The notice is about later releases of the SDK, and ours is pinned.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
    const config = {
      endpoint,
      region: "us-east-1",
      credentials: { accessKeyId: "test", secretAccessKey: "test" },
      maxAttempts: 1,
      // A profile could set these to values that refuse a custom endpoint, or that ask EC2's metadata service.
      useFipsEndpoint: false,
      useDualstackEndpoint: false,
      defaultsMode: "standard" as const,
    };
    this.batch = new Batch(config);
    this.logs = new CloudWatchLogs(config);
  }

  submission(jobName: string, command: string[]) {
    return { jobName, jobQueue: this.queue, jobDefinition: this.queue, containerOverrides: { command } };
  }

  async submit(jobName: string, command: string[], more: Partial<SubmitJobRequest> = {}): Promise<string> {
    const { jobId } = await this.batch.submitJob({ ...this.submission(jobName, command), ...more });
    if (!jobId) throw new Error("SubmitJob gave no job id.");
    return jobId;
  }

  /** Runs an array of jobs that do nothing, to its success. */
  async runArray(size: number): Promise<void> {
    const jobId = await this.submit("array", ["true"], { arrayProperties: { size } });
    const { status, statusReason } = await this.follow(jobId, { pollMs: 100 });
    if (status !== "SUCCEEDED") throw new ExplainedError(`An array of ${size} ended ${status}: ${statusReason}`);
  }

  /** Keeps jobs RUNNABLE from now on. */
  async hold(): Promise<void> {
    await this.batch.updateComputeEnvironment({ computeEnvironment: this.queue, state: "DISABLED" });
  }

  /** Resolves once no job is still SUBMITTED. */
  async allAdmitted(): Promise<void> {
    const request = { jobQueue: this.queue, jobStatus: "SUBMITTED" as const, maxResults: 1 };
    while ((await this.batch.listJobs(request)).jobSummaryList?.length)
      await sleep(50, undefined, { signal: interrupted });
  }

  /** Gives the job once it has ended, and reports each new status that it sees on the way. */
  async follow(jobId: string, { until, pollMs = POLL_MS, onStatus }: Following = {}): Promise<JobDetail> {
    const deadline = performance.now() + FINISH_WITHIN_MS;
    let seen: string | undefined;
    while (performance.now() < deadline) {
      const job = (await this.batch.describeJobs({ jobs: [jobId] })).jobs?.[0];
      if (!job?.status) throw new Error(`The job ${jobId} is missing.`);
      if (job.status !== seen) onStatus?.(job.status);
      seen = job.status;
      if ([until, "SUCCEEDED", "FAILED"].includes(job.status)) return checkPulled(job);
      await sleep(pollMs, undefined, { signal: interrupted });
    }
    throw new ExplainedError(`The job ${jobId} is still ${seen} after ${FINISH_WITHIN_MS / 60_000} minutes.`);
  }

  /** The last page of them. */
  async logLines({ container }: JobDetail): Promise<string[]> {
    if (!container?.logStreamName) return [];
    const request = { logGroupName: "/aws/batch/job", logStreamName: container.logStreamName };
    const { events = [] } = await this.logs.getLogEvents(request);
    return events.map(({ message = "" }) => message);
  }
}

function checkPulled(job: JobDetail): JobDetail {
  const reason = [job.container?.reason, job.statusReason].find((text) => text?.startsWith("CannotPullContainerError"));
  if (!reason) return job;
  throw new ExplainedError(
    `Docker could not pull the image ${IMAGE}. Pull it yourself, or set SLIPWAY_DEMO_IMAGE to one that has sh.\n${reason}`,
  );
}
