import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { uniqueName } from "./clients.ts";

// `clients` is anything that has the SDK's `batch` and `logs`, such as a TestSlipway.

export const sized = (vcpus, memoryMiB) => [
  { type: "VCPU", value: String(vcpus) },
  { type: "MEMORY", value: String(memoryMiB) },
];

export const shell = (script) => ["sh", "-c", script];

/** A managed environment, on EC2 unless `resources.type` says otherwise. Gives its name. */
export async function createEnvironment({ batch }, { type = "EC2", ...resources } = {}) {
  const computeEnvironmentName = uniqueName("environment");
  const computeResources = {
    type,
    maxvCpus: 64,
    subnets: ["subnet-1"],
    securityGroupIds: ["sg-1"],
    ...(!type.startsWith("FARGATE") && { instanceRole: "instance-role", instanceTypes: ["optimal", "p5"] }),
    ...(type === "SPOT" && { spotIamFleetRole: "fleet-role" }),
    ...resources,
  };
  await batch.createComputeEnvironment({ computeEnvironmentName, type: "MANAGED", computeResources });
  return computeEnvironmentName;
}

/** By default it runs `true` with one vCPU. Gives its ARN. */
export async function registerDefinition({ batch, containerDefaults }, { containerProperties, ...request } = {}) {
  const container = {
    image: "busybox",
    command: ["true"],
    resourceRequirements: sized(1, 64),
    ...containerDefaults,
    ...containerProperties,
  };
  const { jobDefinitionArn } = await batch.registerJobDefinition({
    jobDefinitionName: uniqueName("definition"),
    type: "container",
    containerProperties: request.ecsProperties ? undefined : container,
    ...request,
  });
  return jobDefinitionArn;
}

/** A queue with a definition to submit. Unless given `environments`, it gets one of its own, made from `resources`. */
export async function createQueue(clients, { environments, resources, ...request } = {}) {
  const names = environments ?? [await createEnvironment(clients, resources)];
  const jobDefinition = await registerDefinition(clients);
  const { jobQueueName: name, jobQueueArn: arn } = await clients.batch.createJobQueue({
    jobQueueName: uniqueName("queue"),
    priority: 1,
    computeEnvironmentOrder: names.map((computeEnvironment, order) => ({ order, computeEnvironment })),
    ...request,
  });
  const setEnvironments = (state) =>
    Promise.all(
      names.map((computeEnvironment) => clients.batch.updateComputeEnvironment({ computeEnvironment, state })),
    );
  return {
    name,
    arn,
    environments: names,
    jobDefinition,
    /** Gives the job's id. `script` replaces the definition's command, and the rest goes to SubmitJob. */
    async submit({ script, ...submission } = {}) {
      const overrides = script && { containerOverrides: { command: shell(script), ...submission.containerOverrides } };
      const input = { jobName: uniqueName("job"), jobQueue: name, jobDefinition, ...submission, ...overrides };
      return (await clients.batch.submitJob(input)).jobId;
    },
    /** Keeps jobs RUNNABLE until `release`, by disabling the environments. */
    hold: () => setEnvironments("DISABLED"),
    release: () => setEnvironments("ENABLED"),
  };
}

/** A queue whose jobs stay RUNNABLE until its `release`. */
export async function createHeldQueue(clients) {
  const queue = await createQueue(clients);
  await queue.hold();
  return queue;
}

export const describeJob = async ({ batch }, id) => (await batch.describeJobs({ jobs: [id] })).jobs[0];

/** The ECS task of a job's or an attempt's `container`. */
export async function taskOf({ ecs }, { taskArn }) {
  return (await ecs.describeTasks({ cluster: taskArn.split("/")[1], tasks: [taskArn] })).tasks[0];
}

/** Repeats a check until it passes. Unlike `expect.poll`, this works in hooks and in concurrent tests. */
export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

/** Waits until the job matches `expected`, a status or some fields, and gives it as it was then. */
export function jobReaches(clients, id, expected) {
  const read = async () => {
    const job = await describeJob(clients, id);
    expect(job).toMatchObject(typeof expected === "string" ? { status: expected } : expected);
    return job;
  };
  return until(read);
}

export const endOf = (clients, id) => jobReaches(clients, id, { status: expect.stringMatching(/SUCCEEDED|FAILED/) });

/** The first page of what a container printed. It takes a job's or an attempt's `container`. */
export async function outputOf({ logs }, { logStreamName }, logGroupName = "/aws/batch/job") {
  const { events } = await logs.getLogEvents({ logGroupName, logStreamName, startFromHead: true });
  return events.map(({ message }) => message);
}

/** All the pages of what a container printed. */
export async function allOutputOf({ logs }, { logStreamName }, logGroupName = "/aws/batch/job") {
  const lines = [];
  for (let nextToken; ; ) {
    const page = await logs.getLogEvents({ logGroupName, logStreamName, startFromHead: true, nextToken });
    if (page.nextForwardToken === nextToken) return lines;
    lines.push(...page.events.map(({ message }) => message));
    nextToken = page.nextForwardToken;
  }
}

/** A file that holds back a script that has `wait` in it. On Docker it needs `shareFolder`. */
export function createGate({ folder, shared = folder }) {
  const path = join(shared, uniqueName("gate"));
  const isOpen = `[ -e '${path}' ]`;
  return { isOpen, wait: `until ${isOpen}; do sleep 0.05; done`, open: () => writeFileSync(path, "") };
}

/** A file to which scripts add lines, which shows what ran and in what order. On Docker it needs `shareFolder`. */
export function createJournal({ folder, shared = folder }) {
  const path = join(shared, uniqueName("journal"));
  return {
    write: (line) => `echo "${line}" >> '${path}'`,
    lines: () => (existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : []),
  };
}
