import { createHash } from "node:crypto";
import { AwsError, type Batch } from "@slipway/aws-protocol";
import type { Connection } from "../client/connection.ts";
import { poll } from "../follow/poll.ts";

/** Of the queue and the environment that `run` makes. */
export const RUN_QUEUE = "slipway-run";
const MAX_VCPUS = 16;

export interface HostMount {
  sourcePath: string;
  containerPath: string;
  readOnly: boolean;
}

export interface RunRequest {
  image: string;
  command: string[];
  vcpus: number;
  memory: number;
  env?: Batch.KeyValuePair[];
  volume?: HostMount[];
  name?: string;
  role?: string;
  queue?: string;
  array?: number;
  attempts?: number;
  timeout?: number;
  dependsOn?: string[];
}

/** Makes whatever the job needs that is not there yet. Gives its id. */
export async function submit(slipway: Connection, request: RunRequest): Promise<string> {
  const { image, command, array, attempts, timeout } = request;
  const [jobQueue, jobDefinition] = await Promise.all([
    request.queue ?? ensureQueue(slipway),
    ensureDefinition(slipway, request),
  ]);
  const { jobId } = await slipway.batch(slipway.scope, "SubmitJob", {
    jobName: request.name ?? nameOf(image),
    jobQueue,
    jobDefinition,
    containerOverrides: {
      command: command.length > 0 ? command : undefined,
      environment: request.env,
      resourceRequirements: sized(request.vcpus, request.memory),
    },
    arrayProperties: array ? { size: array } : undefined,
    retryStrategy: attempts ? { attempts } : undefined,
    timeout: timeout ? { attemptDurationSeconds: timeout } : undefined,
    dependsOn: request.dependsOn?.map((jobId) => ({ jobId })),
  });
  return jobId;
}

const sized = (vcpus: number, memoryMiB: number): Batch.ResourceRequirement[] => [
  { type: "VCPU", value: String(vcpus) },
  { type: "MEMORY", value: String(memoryMiB) },
];

/** `registry/team/tool:1.2` gives `tool`. */
export function nameOf(image: string): string {
  const repository = image.replace(/@.*/s, "").replace(/^.*\//s, "").replace(/:.*/s, "");
  const name = repository.replace(/[^\w-]+/g, "-").replace(/^[_-]+/, "");
  return name.slice(0, 64) || "job";
}

function unlessItExists(error: unknown): void {
  if (!(error instanceof AwsError && error.status === 409)) throw error;
}

async function ensureQueue({ batch, scope }: Connection): Promise<string> {
  const { jobQueues = [] } = await batch(scope, "DescribeJobQueues", { jobQueues: [RUN_QUEUE] });
  if (jobQueues.length > 0) return RUN_QUEUE;
  await batch(scope, "CreateComputeEnvironment", {
    computeEnvironmentName: RUN_QUEUE,
    type: "MANAGED",
    computeResources: {
      type: "EC2",
      maxvCpus: MAX_VCPUS,
      subnets: ["subnet-1"],
      instanceTypes: ["optimal"],
      securityGroupIds: ["sg-1"],
      instanceRole: "ecsInstanceRole",
    },
  }).catch(unlessItExists);
  // One that another `run` is making is not ready yet.
  await poll(async () => {
    const request = { computeEnvironments: [RUN_QUEUE] };
    const { computeEnvironments = [] } = await batch(scope, "DescribeComputeEnvironments", request);
    return computeEnvironments[0]?.status === "CREATING" ? "idle" : "done";
  });
  await batch(scope, "CreateJobQueue", {
    jobQueueName: RUN_QUEUE,
    priority: 1,
    computeEnvironmentOrder: [{ order: 1, computeEnvironment: RUN_QUEUE }],
  }).catch(unlessItExists);
  return RUN_QUEUE;
}

/** One for each image, role and set of mounts. All else is an override. */
async function ensureDefinition({ batch, scope }: Connection, { image, role, volume }: RunRequest): Promise<string> {
  const hash = createHash("sha256")
    .update(image)
    .update(role ?? "")
    .update(volume ? JSON.stringify(volume) : "")
    .digest("hex");
  const jobDefinitionName = `run-${nameOf(image)}-${hash.slice(0, 12)}`;
  const { jobDefinitions = [] } = await batch(scope, "DescribeJobDefinitions", { jobDefinitionName, status: "ACTIVE" });
  const containerProperties = {
    image,
    jobRoleArn: role,
    resourceRequirements: sized(1, 512),
    volumes: volume?.map(({ sourcePath }, i) => ({ name: `mount-${i}`, host: { sourcePath } })),
    mountPoints: volume?.map(({ containerPath, readOnly }, i) => ({
      sourceVolume: `mount-${i}`,
      containerPath,
      readOnly,
    })),
  };
  const definition =
    jobDefinitions.find(({ containerProperties: its }) => its?.image === image && its.jobRoleArn === role) ??
    (await batch(scope, "RegisterJobDefinition", { jobDefinitionName, type: "container", containerProperties }));
  return definition.jobDefinitionArn;
}
