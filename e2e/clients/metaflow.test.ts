import { describe, expect, it } from "vitest";
import { range, registerNodes } from "../batch/multi-node.ts";
import {
  createGate,
  createQueue,
  describeJob,
  endOf,
  jobReaches,
  outputOf,
  registerDefinition,
  shell,
  sized,
  until,
} from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";
import { capitalise, useObjectStore } from "./object-store.ts";

const objects = useObjectStore(() => slipway);
const slipway = useSlipway();

const STEP = {
  command: ["echo", "hello world"],
  jobRoleArn: "arn:aws:iam::000000000000:role/metaflow",
  resourceRequirements: sized(1, 4096),
  linuxParameters: {},
};

async function submit(queue, submission) {
  const jobDefinition = await registerDefinition(slipway, { containerProperties: STEP });
  const defaults = { retryStrategy: { attempts: 1 }, timeout: { attemptDurationSeconds: 432_000 }, parameters: {} };
  return queue.submit({ jobDefinition, ...defaults, ...submission });
}

/** Metaflow's test of a finished job. Every answer on the way must hold the job. */
async function firstWithStopTime(id) {
  const seen = [];
  await until(async () => {
    seen.push(await describeJob(slipway, id));
    expect(seen.at(-1)?.stoppedAt).toBeGreaterThan(0);
  });
  expect(seen).not.toContain(undefined);
  return seen.at(-1);
}

describe.concurrent("the calls of Metaflow's @batch", () => {
  it("learn the platform from the queue's first environment, and reuse an active definition", async () => {
    const { batch } = slipway;
    const { name } = await createQueue(slipway);
    const [{ computeEnvironmentOrder }] = (await batch.describeJobQueues({ jobQueues: [name] })).jobQueues;
    const computeEnvironments = [computeEnvironmentOrder[0].computeEnvironment];
    expect(await batch.describeComputeEnvironments({ computeEnvironments })).toMatchObject({
      computeEnvironments: [{ computeResources: { type: "EC2" } }],
    });

    const jobDefinitionName = `metaflow_${"0f".repeat(28)}`;
    const find = async () =>
      (await batch.describeJobDefinitions({ jobDefinitionName, status: "ACTIVE" })).jobDefinitions;
    expect(await find()).toEqual([]);
    const jobDefinitionArn = await registerDefinition(slipway, { jobDefinitionName, containerProperties: STEP });
    expect(await find()).toMatchObject([{ jobDefinitionArn }]);
  });

  it("keep code and data in the upstream's S3", async () => {
    objects.set("/flows/code", "step");
    const containerOverrides = { command: capitalise("flows", "code", "artifact") };
    const job = await firstWithStopTime(await submit(await createQueue(slipway), { containerOverrides }));
    expect([job.status, objects.get("/flows/artifact")]).toEqual(["SUCCEEDED", "STEP"]);
  });

  it("see no stop time before the last attempt has ended", async () => {
    const gate = createGate(slipway);
    const script = `[ $AWS_BATCH_JOB_ATTEMPT = 3 ] && ${gate.wait}`;
    const id = await submit(await createQueue(slipway), { script, retryStrategy: { attempts: 3 } });
    const ended = firstWithStopTime(id);
    expect(await jobReaches(slipway, id, { status: "RUNNING", attempts: [{}, {}] })).not.toHaveProperty("stoppedAt");
    gate.open();
    expect(await ended).toMatchObject({ status: "SUCCEEDED", container: { exitCode: 0 }, attempts: [{}, {}, {}] });
  });

  it("list a waiting job by status, kill it, and see a stop time though it never started", async () => {
    const queue = await createQueue(slipway);
    await queue.hold();
    const jobId = await submit(queue);
    await jobReaches(slipway, jobId, "RUNNABLE");
    const pages = await Promise.all(
      ["SUBMITTED", "PENDING", "RUNNABLE", "STARTING", "RUNNING"].map((jobStatus) =>
        slipway.batch.listJobs({ jobQueue: queue.name, jobStatus }),
      ),
    );
    expect(pages.map(({ jobSummaryList }) => jobSummaryList)).toMatchObject([[], [], [{ jobId }], [], []]);
    await slipway.batch.terminateJob({ jobId, reason: "Metaflow initiated job termination." });
    expect(await firstWithStopTime(jobId)).toMatchObject({ status: "FAILED", attempts: [] });
  });

  it("find a step's variables, and its log options in the metadata", async () => {
    const [queue, gate] = [await createQueue(slipway), createGate(slipway)];
    const names = ["BATCH_JOB_ID", "BATCH_JOB_ATTEMPT", "BATCH_CE_NAME", "BATCH_JQ_NAME", "EXECUTION_ENV"];
    const script = `echo ${names.map((name) => `$AWS_${name}`).join(" ")} $ECS_CONTAINER_METADATA_URI_V4; ${gate.wait}`;
    const id = await submit(queue, { script });
    const { container } = await jobReaches(slipway, id, "RUNNING");
    const values = await until(async () => (await outputOf(slipway, container))[0].split(" "));
    expect(values.slice(0, -1)).toEqual([id, "1", queue.environments[0], queue.name, "AWS_ECS_EC2"]);
    expect((await (await fetch(values.at(-1))).json()).LogOptions).toMatchObject({
      "awslogs-group": "/aws/batch/job",
      "awslogs-region": "us-east-1",
      "awslogs-stream": container.logStreamName,
    });
    gate.open();
  });

  it("tell a parallel step's control node from its workers", async () => {
    const gate = createGate(slipway);
    const print = (role) =>
      `echo ${role} $AWS_BATCH_JOB_ID $AWS_BATCH_JOB_NODE_INDEX/$AWS_BATCH_JOB_NUM_NODES \${AWS_BATCH_JOB_MAIN_NODE_PRIVATE_IPV4_ADDRESS-main}`;
    const override = (targetNodes, script) => ({ targetNodes, containerOverrides: { command: shell(script) } });
    const id = await submit(await createQueue(slipway), {
      jobDefinition: await registerNodes(slipway, 3, [range("0:0", "", STEP), range("1:2", "", STEP)]),
      nodeOverrides: {
        nodePropertyOverrides: [override("0:0", `${print("control")}; ${gate.wait}`), override("1:2", print("worker"))],
      },
    });
    const workers = await Promise.all([1, 2].map((index) => endOf(slipway, `${id}#${index}`)));
    gate.open();
    const job = await firstWithStopTime(id);
    expect(job).toMatchObject({ status: "SUCCEEDED", statusReason: "Essential container in task exited" });
    expect(
      await Promise.all([...job.attempts, ...workers].map(({ container }) => outputOf(slipway, container))),
    ).toEqual([[`control ${id}#0 0/3 main`], [`worker ${id}#1 1/3 127.0.0.1`], [`worker ${id}#2 2/3 127.0.0.1`]]);
  });
});
