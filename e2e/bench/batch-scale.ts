import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Batch } from "@slipway/aws-protocol";
import { JobClient } from "../demo/job-client.ts";
import { interrupted } from "../demo/program.ts";
import { startSlipway } from "../demo/temporary-slipway.ts";
import { batchCall, rateOf, send } from "./http-load.ts";
import { compared, type Measurement, sample, timed } from "./measurement.ts";

const ROUNDS_PER_SAMPLE = 6;
const CALLS_PER_SAMPLE = 2_000;
const LARGEST_ARRAY = 10_000;
const FEW_WAITING = 100;
const MANY_WAITING = 100_000;

export const largeArray: Measurement = async ({ rounds }) => {
  const count = Math.ceil(rounds / ROUNDS_PER_SAMPLE);
  await using slipway = await startSlipway("process");
  const client = await JobClient.create(slipway.url);
  await client.hold();
  const plainId = await client.submit("plain", ["true"]);
  let parentId = "";
  const submissions = await sample(count, async () => {
    const startedAt = performance.now();
    parentId = await client.submit("array", ["true"], { arrayProperties: { size: LARGEST_ARRAY } });
    const answerMs = performance.now() - startedAt;
    await client.follow(parentId, { until: "PENDING", pollMs: 20 });
    return { answerMs, madeMs: performance.now() - startedAt };
  });
  const describeMs = async (id: string) =>
    1000 / (await rateOf(slipway.url, batchCall("DescribeJobs", { jobs: [id] }), CALLS_PER_SAMPLE));
  const pairs = await sample(count, async () => ({
    ours: await describeMs(parentId),
    baseline: await describeMs(plainId),
  }));
  const name = "SubmitJob of 10,000 children";
  return [
    { name, unit: "ms", samples: submissions.map(({ answerMs }) => answerMs), target: 1_000 },
    { name: "  until all are made", unit: "ms", samples: submissions.map(({ madeMs }) => madeMs) },
    ...compared(pairs, { name: "DescribeJobs of their parent", baseline: "a plain job", unit: "ms", target: 1.5 }),
  ];
};

export const arrayGrowth: Measurement = async ({ rounds }) => {
  const server = fileURLToPath(new URL("./idle-server.ts", import.meta.url));
  await using slipway = await startSlipway("process", ["--import", "tsx", server]);
  const client = await JobClient.create(slipway.url);
  const secondsFor = async (size: number) => (await timed(() => client.runArray(size))) / 1000;
  await secondsFor(LARGEST_ARRAY / 10);
  const pairs = [];
  for (let round = 0; round < rounds; round += 2 * ROUNDS_PER_SAMPLE) {
    pairs.push({ ours: await secondsFor(LARGEST_ARRAY), baseline: await secondsFor(LARGEST_ARRAY / 10) });
  }
  return compared(pairs, {
    name: "10,000 children on a driver that does no work",
    baseline: "1,000",
    unit: "s",
    target: 12,
  });
};

export const schedulingCost: Measurement = async ({ rounds }) => {
  await using few = await startSlipway("process");
  await using many = await startSlipway("process");
  const [amongFew, amongMany] = [await fillQueue(few.url, FEW_WAITING), await fillQueue(many.url, MANY_WAITING)];
  const pairs = await sample(rounds, async () => ({ ours: await amongMany(), baseline: await amongFew() }));
  return compared(pairs, { name: "Scheduling a job with 100,000 waiting", baseline: "100", unit: "ms", target: 1.5 });
};

/**
 * Fills a queue with jobs that are too large to start. Gives a function that times one more job from SubmitJob to its
 * placement. That job joins the same lane, and passes them by its priority.
 */
async function fillQueue(url: string, waiting: number): Promise<() => Promise<number>> {
  const call = async <Name extends keyof Batch.Operations>(
    name: Name,
    input: Batch.Operations[Name]["input"],
  ): Promise<Batch.Operations[Name]["output"]> => JSON.parse(await send(url, batchCall(name, input)));
  const client = await JobClient.create(url);
  const computeEnvironment = client.queue;
  await call("UpdateComputeEnvironment", { computeEnvironment, computeResources: { maxvCpus: 1 } });
  const { arn: schedulingPolicyArn } = await call("CreateSchedulingPolicy", { name: "fair" });
  const computeEnvironmentOrder = [{ order: 1, computeEnvironment }];
  await call("CreateJobQueue", { jobQueueName: "full", priority: 1, schedulingPolicyArn, computeEnvironmentOrder });

  const inQueue = { jobQueue: "full", shareIdentifier: "all" };
  for (let left = waiting; left > 0; left -= LARGEST_ARRAY) {
    const jobId = await client.submit("waiting", [], {
      ...inQueue,
      arrayProperties: { size: Math.min(left, LARGEST_ARRAY) },
      containerOverrides: { resourceRequirements: [{ type: "VCPU", value: "2" }] },
    });
    await client.follow(jobId, { until: "PENDING", pollMs: 50 });
  }

  return async () => {
    const startedAt = performance.now();
    const jobId = await client.submit("timed", ["true"], { ...inQueue, schedulingPriorityOverride: 1 });
    const statusOf = async () => (await call("DescribeJobs", { jobs: [jobId] })).jobs?.[0]?.status ?? "";
    while (["SUBMITTED", "RUNNABLE"].includes(await statusOf())) await sleep(1, undefined, { signal: interrupted });
    const elapsedMs = performance.now() - startedAt;
    await client.follow(jobId);
    return elapsedMs;
  };
}
