import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { Redis } from "ioredis";
import { expect, it } from "vitest";
import { refusal } from "../support/clients.ts";
import { createQueue, describeJob, endOf, jobReaches } from "../support/jobs.ts";
import { launch, SLIPWAY } from "../support/process.ts";
import { answerTo, dumpData, loadData } from "./data-set.ts";
import { fillOtherServices } from "./other-services.ts";
import { OpenSlipway } from "./support.ts";

const FIXTURES = new URL("fixtures/", import.meta.url);
const KEEP_ALL = ["--retention-seconds", String(10 * 365 * 86_400)];

/** Does a little of everything, and gives the data with the calls that show it. */
async function writeDataSet() {
  await using slipway = await new OpenSlipway().start();
  const { arn: schedulingPolicyArn } = await slipway.batch.createSchedulingPolicy({ name: "fair" });
  await slipway.batch.createConsumableResource({ consumableResourceName: "licence", totalQuantity: 2 });
  const queue = await createQueue(slipway, { schedulingPolicyArn, tags: { team: "a" } });
  const submit = (request) => queue.submit({ shareIdentifier: "a", ...request });
  const failed = await submit({ script: "echo línea; exit 7", retryStrategy: { attempts: 2 } });
  const array = await submit({ arrayProperties: { size: 2 } });
  const [{ container }] = await Promise.all([failed, array].map((id) => endOf(slipway, id)));
  await queue.hold();
  const waiting = await submit({
    consumableResourcePropertiesOverride: { consumableResourceList: [{ consumableResource: "licence", quantity: 1 }] },
  });
  const dependant = await submit({ dependsOn: [{ jobId: waiting }] });
  await jobReaches(slipway, dependant, "PENDING");

  const calls = [
    ...(await fillOtherServices(slipway)),
    ["batch", "describeComputeEnvironments", {}],
    ["batch", "describeJobQueues", {}],
    ["batch", "describeJobDefinitions", {}],
    ["batch", "describeSchedulingPolicies", { arns: [schedulingPolicyArn] }],
    ["batch", "describeConsumableResource", { consumableResource: "licence" }],
    ["batch", "describeJobs", { jobs: [failed, array, `${array}:1`, waiting, dependant] }],
    ["batch", "listJobs", { jobQueue: queue.name, jobStatus: "FAILED" }],
    ["ecs", "listClusters", {}],
    ["ecs", "listTaskDefinitions", {}],
    ["ecs", "describeTasks", { cluster: container.taskArn.split("/")[1], tasks: [container.taskArn] }],
    ["logs", "filterLogEvents", { logGroupName: "/aws/batch/job" }],
  ];
  const answers = await Promise.all(calls.map(async (call) => ({ call, answer: await answerTo(slipway, call) })));
  await slipway.stop();
  return { environment: queue.environments[0], dependant, answers, data: await dumpData(slipway.redis) };
}

async function expectToOpen({ environment, dependant, answers, data }) {
  await using slipway = new OpenSlipway();
  slipway.server = await startTestRedis();
  const redis = new Redis(slipway.server.url);
  await loadData(redis, data).finally(() => redis.disconnect());
  await slipway.start(KEEP_ALL);
  for (const { call, answer } of answers) expect(await answerTo(slipway, call)).toMatchObject(answer);
  await slipway.batch.updateComputeEnvironment({ computeEnvironment: environment, state: "ENABLED" });
  expect((await endOf(slipway, dependant)).status).toBe("SUCCEEDED");
  expect(slipway.process.printed.stderr).not.toContain("cannot be read");
}

// WRITE_DATA_SET=format-2.json keeps this version's data as a fixture. A released one is never written again.
it("opens the data that this version writes", async () => {
  const dataSet = await writeDataSet();
  if (process.env.WRITE_DATA_SET)
    writeFileSync(new URL(process.env.WRITE_DATA_SET, FIXTURES), `${JSON.stringify(dataSet, null, 1)}\n`);
  await expectToOpen(dataSet);
});

it.each(readdirSync(FIXTURES))("opens %s whole, and finishes its waiting jobs", (name) =>
  expectToOpen(JSON.parse(readFileSync(new URL(name, FIXTURES), "utf8"))),
);

it("refuses data from a newer version in one line, and leaves it untouched", async () => {
  await using slipway = await new OpenSlipway().start();
  await createQueue(slipway);
  await slipway.stop();
  const format = await slipway.redis.get("slipway:format:current");
  await slipway.redis.set("slipway:format:current", format.replace(/"version":\d+/, '"version":999'));
  const before = await dumpData(slipway.redis);

  const flags = ["--port", "0", "--data-dir", slipway.dataDir, "--redis-url", slipway.server.url];
  expect(await launch([...SLIPWAY, "start", ...flags]).exited).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: The data is in format 999, [^\n]*\n$/),
  });
  expect(await dumpData(slipway.redis)).toEqual(before);
});

it("reports unreadable records, keeps them and their containers, and carries on with the rest", async () => {
  await using slipway = await new OpenSlipway().start();
  const queue = await createQueue(slipway, { resources: { maxvCpus: 2 } });
  const running = await jobReaches(slipway, await queue.submit({ script: "exec sleep 120" }), "RUNNING");
  await queue.hold();
  const [damaged, sound] = [await queue.submit(), await queue.submit()];
  await jobReaches(slipway, sound, "RUNNABLE");
  await slipway.stop("SIGKILL");
  const taskId = running.container.taskArn.split("/").at(-1);
  const keys = [`job:${damaged}`, `task:${taskId}`];
  const replaceable = ["lease:engine", "lease-term:engine", "engine:current", "scheduler:000000000000:us-east-1"];
  for (const key of [...keys, ...replaceable]) await slipway.redis.set(`slipway:${key}`, "torn");

  await slipway.start();
  await queue.release();
  expect((await endOf(slipway, sound)).status).toBe("SUCCEEDED");
  for (const key of keys) {
    expect(slipway.process.printed.stderr).toContain(`The stored record ${key} cannot be read.`);
    expect(await slipway.redis.get(`slipway:${key}`)).toBe("torn");
  }
  expect(await refusal(slipway.batch.cancelJob({ jobId: damaged, reason: "r" }))).toMatchObject({
    status: 500,
    message: expect.stringContaining("cannot be read"),
  });
  expect((await describeJob(slipway, running.jobId)).status).toBe("RUNNING");
  const container = await slipway.containerOf(running);
  expect(container.running).toBe(true);
  await slipway.driver.remove(container.id);
  await slipway.batch.terminateJob({ jobId: running.jobId, reason: "give up" });
  expect((await endOf(slipway, running.jobId)).statusReason).toBe("give up");
});
