import { beforeAll, expect, it } from "vitest";
import { refusal } from "../support/clients.ts";
import { createGate, createQueue, describeJob, jobReaches, registerDefinition } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();

const jobs = {};
let queue;
let firstRevision;

beforeAll(async () => {
  const { arn: schedulingPolicyArn } = await slipway.batch.createSchedulingPolicy({ name: "fair" });
  queue = await createQueue(slipway, { schedulingPolicyArn });
  firstRevision = await registerDefinition(slipway, { jobDefinitionName: "align" });
  await registerDefinition(slipway, { jobDefinitionName: "align" });
  await registerDefinition(slipway, { jobDefinitionName: "aligned" });
  const add = async (jobName, status, submission) => {
    jobs[jobName] = await jobReaches(
      slipway,
      await queue.submit({ jobName, shareIdentifier: "a", ...submission }),
      status,
    );
  };
  await add("Test1", "FAILED", { script: "exit 7", jobDefinition: "align:1" });
  await add("test10", "RUNNING", { script: createGate(slipway).wait, jobDefinition: "align" });
  await queue.hold();
  await add("test1", "RUNNABLE", { jobDefinition: "aligned", shareIdentifier: "b" });
  await add("other", "RUNNABLE");
  await add("array", "PENDING", { arrayProperties: { size: 12 } });
});

const list = (request) => slipway.batch.listJobs({ jobQueue: queue.name, ...request });
const namesIn = async (request) => (await list(request)).jobSummaryList.map(({ jobName }) => jobName);
const by = (name, value) => ({ filters: [{ name, values: [String(value)] }] });

it.each([
  [{}, ["test10"]],
  [{ jobStatus: "RUNNABLE" }, ["test1", "other"]],
  [{ jobStatus: "PENDING" }, ["array"]],
  [{ jobStatus: "SUCCEEDED" }, []],
  [{ jobQueue: "absent" }, []],
  [by("JOB_NAME", "TEST1"), ["test1", "Test1"]],
  [{ ...by("JOB_NAME", "test1*"), jobStatus: "SUCCEEDED" }, ["test1", "test10", "Test1"]],
  [by("JOB_DEFINITION", "align"), ["test10", "Test1"]],
  [by("JOB_DEFINITION", "align*"), ["test1", "test10", "Test1"]],
  [by("JOB_DEFINITION", "Align"), []],
  [by("SHARE_IDENTIFIER", "a"), ["array", "other", "test10", "Test1"]],
  [{ ...by("SHARE_IDENTIFIER", "a"), jobStatus: "RUNNABLE" }, ["other"]],
])("lists by %j", async (request, names) => {
  expect(await namesIn(request)).toEqual(names);
});

it("lists by one revision's ARN, and by time of creation", async () => {
  expect(await namesIn(by("JOB_DEFINITION", firstRevision))).toEqual(["Test1"]);
  expect(await namesIn(by("BEFORE_CREATED_AT", jobs.test10.createdAt))).toEqual(["Test1"]);
  expect(await namesIn(by("AFTER_CREATED_AT", jobs.test10.createdAt))).toEqual(["array", "other", "test1"]);
});

it("summarises jobs", async () => {
  const summaryOf = async (jobStatus) => (await list({ jobQueue: queue.arn, jobStatus })).jobSummaryList[0];
  const { jobArn, jobId, jobName, jobDefinition, status, statusReason, createdAt, startedAt, stoppedAt } = jobs.Test1;
  expect(await summaryOf("FAILED")).toEqual({
    ...{ jobArn, jobId, jobName, jobDefinition, status, statusReason, createdAt, startedAt, stoppedAt },
    scheduledAt: expect.any(Number),
    shareIdentifier: "a",
    container: { exitCode: 7 },
    capacityUsage: [{ capacityUnit: "vCPU", quantity: 1 }],
  });
  expect((await summaryOf("PENDING")).arrayProperties).toMatchObject({ size: 12, statusSummary: { RUNNABLE: 12 } });
  expect((await summaryOf("RUNNABLE")).jobDefinition).toBeUndefined();
});

async function pagesOf(request) {
  const pages = [];
  let nextToken;
  do {
    const page = await list({ ...request, nextToken });
    pages.push(page.jobSummaryList.map(({ jobName, arrayProperties }) => arrayProperties?.index ?? jobName));
    nextToken = page.nextToken;
  } while (nextToken);
  return pages;
}

it("pages, with a token that is good for its own listing alone", async () => {
  expect(await pagesOf({ ...by("JOB_NAME", "*"), maxResults: 2 })).toEqual([
    ["array", "other"],
    ["test1", "test10"],
    ["Test1"],
  ]);
  expect(await pagesOf({ ...by("JOB_NAME", "test1"), maxResults: 1 })).toEqual([["test1"], ["Test1"]]);
  const children = { jobQueue: undefined, arrayJobId: jobs.array.jobId, jobStatus: "RUNNABLE", maxResults: 6 };
  expect(await pagesOf(children)).toEqual([
    [0, 1, 2, 3, 4, 5],
    [6, 7, 8, 9, 10, 11],
  ]);
  const { nextToken } = await list(children);
  expect((await refusal(list({ jobStatus: "RUNNABLE", nextToken }))).message).toBe("Error processing next token");
});

it.each([
  ["Job queue name is required.", { jobQueue: undefined }],
  ["cannot both be set.", { jobQueue: undefined, arrayJobId: "a", multiNodeJobId: "b" }],
  ["at most 1", { filters: [...by("JOB_NAME", "a").filters, ...by("JOB_DEFINITION", "a").filters] }],
  ["Filter name COLOUR is not valid.", by("COLOUR", "red")],
  ["not a number", by("AFTER_CREATED_AT", "today")],
  ["maxResults must be at least 1", { maxResults: 0 }],
])("refuses a listing: %s", async (text, request) => {
  expect(await refusal(list(request))).toMatchObject({
    name: "ClientException",
    message: expect.stringContaining(text),
  });
});

it("describes the jobs that exist, up to 100 at once", async () => {
  const { jobId } = jobs.array;
  const { jobs: found } = await slipway.batch.describeJobs({
    jobs: [`${jobId}:11`, `${jobId}:12`, `${jobId}:01`, "no such job", jobs.other.jobArn, jobs.other.jobId],
  });
  expect(found.map((job) => job.jobId)).toEqual([`${jobId}:11`, jobs.other.jobId]);
  const { message } = await refusal(slipway.batch.describeJobs({ jobs: Array(101).fill(jobId) }));
  expect(message).toContain("Maximum number of jobs supported is  100 .");
});

it("keeps a job from other accounts and regions", async () => {
  const { jobId } = jobs.other;
  for (const other of [slipway.as({ account: "111111111111" }), slipway.as({ region: "eu-west-1" })]) {
    await other.batch.terminateJob({ jobId, reason: "not theirs" });
    expect(await describeJob(other, jobId)).toBeUndefined();
    expect(
      (await other.batch.listJobs({ arrayJobId: jobs.array.jobId, jobStatus: "RUNNABLE" })).jobSummaryList,
    ).toEqual([]);
  }
  expect((await describeJob(slipway, jobId)).status).toBe("RUNNABLE");
});
