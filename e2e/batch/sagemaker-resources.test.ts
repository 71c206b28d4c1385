import { describe, expect, it } from "vitest";
import { refusal, uniqueName } from "../support/clients.ts";
import { createQueue, registerDefinition } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();
const capacityLimits = [{ maxCapacity: 4, capacityUnit: "ml.m5.large" }];
const quotaSharePolicy = { idleResourceAssignmentStrategy: "FIFO" };
const messageOf = async (call) => (await refusal(call)).message;

const environmentRequest = (changes) => ({
  serviceEnvironmentName: uniqueName("training"),
  serviceEnvironmentType: "SAGEMAKER_TRAINING",
  capacityLimits,
  ...changes,
});

async function createServiceQueue(changes) {
  const { batch } = slipway;
  const { serviceEnvironmentName, serviceEnvironmentArn } = await batch.createServiceEnvironment(environmentRequest());
  const { arn: policyArn } = await batch.createSchedulingPolicy({ name: uniqueName("quota"), quotaSharePolicy });
  const { jobQueueArn: arn } = await batch.createJobQueue({
    jobQueueName: uniqueName("queue"),
    jobQueueType: "SAGEMAKER_TRAINING",
    priority: 1,
    schedulingPolicyArn: policyArn,
    serviceEnvironmentOrder: [{ order: 1, serviceEnvironment: serviceEnvironmentName }],
    ...changes,
  });
  return { arn, policyArn, serviceEnvironmentArn };
}

const shareSettings = {
  capacityLimits,
  resourceSharingConfiguration: { strategy: "LEND_AND_BORROW", borrowLimit: 50 },
  preemptionConfiguration: { inSharePreemption: "ENABLED" },
};
const createShare = (jobQueue, changes) =>
  slipway.batch.createQuotaShare({ quotaShareName: uniqueName("share"), jobQueue, ...shareSettings, ...changes });

describe("a service environment", () => {
  it("comes back as it was sent and updated, and goes only once disabled", async () => {
    const { batch } = slipway;
    const request = environmentRequest({ tags: { team: "ml" } });
    const { serviceEnvironmentArn: serviceEnvironment } = await batch.createServiceEnvironment(request);
    const read = async () =>
      (await batch.describeServiceEnvironments({ serviceEnvironments: [serviceEnvironment] })).serviceEnvironments;
    expect(await read()).toEqual([
      { ...request, serviceEnvironmentArn: serviceEnvironment, state: "ENABLED", status: "VALID" },
    ]);
    expect(await refusal(batch.createServiceEnvironment(request))).toMatchObject({ status: 409 });
    expect(await messageOf(batch.deleteServiceEnvironment({ serviceEnvironment }))).toBe(
      "Cannot delete an enabled service environment, set the state to DISABLED first.",
    );

    const changes = { state: "DISABLED", capacityLimits: [{ maxCapacity: 9, capacityUnit: "NUM_INSTANCES" }] };
    await batch.updateServiceEnvironment({ serviceEnvironment, ...changes });
    await batch.tagResource({ resourceArn: serviceEnvironment, tags: { cost: "low" } });
    expect(await read()).toMatchObject([{ ...changes, tags: { team: "ml", cost: "low" } }]);
    await batch.deleteServiceEnvironment({ serviceEnvironment });
    expect(await read()).toEqual([]);
  });

  it.each([
    ["valid pattern", { serviceEnvironmentName: "a b" }],
    ["between 1 and 5", { capacityLimits: [] }],
    ["each unit only once", { capacityLimits: [...capacityLimits, ...capacityLimits] }],
  ])("is refused with: %s", async (message, changes) => {
    expect(await messageOf(slipway.batch.createServiceEnvironment(environmentRequest(changes)))).toContain(message);
  });
});

describe("a SageMaker queue", () => {
  it("keeps its environment and policy from being deleted or changed in kind", async () => {
    const { batch } = slipway;
    const jobStateTimeLimitActions = [{ reason: "r", state: "RUNNABLE", maxTimeSeconds: 600, action: "TERMINATE" }];
    const queue = await createServiceQueue({ jobStateTimeLimitActions });
    const serviceEnvironment = queue.serviceEnvironmentArn;
    expect((await batch.describeJobQueues({ jobQueues: [queue.arn] })).jobQueues).toMatchObject([
      {
        jobQueueType: "SAGEMAKER_TRAINING",
        computeEnvironmentOrder: [],
        serviceEnvironmentOrder: [{ order: 1, serviceEnvironment }],
        jobStateTimeLimitActions,
      },
    ]);
    expect((await batch.describeSchedulingPolicies({ arns: [queue.policyArn] })).schedulingPolicies).toEqual([
      { name: expect.any(String), arn: queue.policyArn, quotaSharePolicy, tags: {} },
    ]);

    await batch.updateServiceEnvironment({ serviceEnvironment, state: "DISABLED" });
    expect(await messageOf(batch.deleteServiceEnvironment({ serviceEnvironment }))).toContain("JobQueue relationship");
    const toFair = batch.updateSchedulingPolicy({ arn: queue.policyArn, fairsharePolicy: {} });
    expect(await messageOf(toFair)).toContain("cannot change");
    const { arn: schedulingPolicyArn } = await batch.createSchedulingPolicy({ name: uniqueName("fair") });
    const swap = batch.updateJobQueue({ jobQueue: queue.arn, schedulingPolicyArn });
    expect(await messageOf(swap)).toContain("cannot change");
    const plain = createQueue(slipway, { schedulingPolicyArn: queue.policyArn });
    expect(await messageOf(plain)).toContain("needs a job queue of type SAGEMAKER_TRAINING");
  });

  it("refuses work with the reason, and so lists none", async () => {
    const { batch } = slipway;
    const job = { jobName: "train", jobQueue: (await createServiceQueue()).arn };
    const jobDefinition = await registerDefinition(slipway);
    const messages = await Promise.all(
      [
        batch.submitServiceJob({ ...job, serviceJobType: "SAGEMAKER_TRAINING", serviceRequestPayload: "{}" }),
        batch.submitJob({ ...job, jobDefinition }),
        batch.describeServiceJob({ jobId: "unknown" }),
      ].map(messageOf),
    );
    for (const message of messages) expect(message).toContain("it has no SageMaker");
    expect((await batch.listServiceJobs({ jobQueue: job.jobQueue })).jobSummaryList).toEqual([]);
  });
});

describe("a quota share", () => {
  it("comes back as it was sent and updated, to its own account alone", async () => {
    const { batch } = slipway;
    const { arn: jobQueueArn } = await createServiceQueue();
    const { quotaShareArn } = await createShare(jobQueueArn, { quotaShareName: "a", tags: { team: "ml" } });
    await createShare(jobQueueArn, { quotaShareName: "b" });
    const detail = { ...shareSettings, quotaShareName: "a", quotaShareArn, jobQueueArn, state: "ENABLED" };
    expect(quotaShareArn).toBe(`${jobQueueArn}/quota-share/a`);
    expect(await batch.describeQuotaShare({ quotaShareArn })).toMatchObject({ ...detail, tags: { team: "ml" } });
    const { quotaShares, nextToken } = await batch.listQuotaShares({ jobQueue: jobQueueArn, maxResults: 1 });
    expect(quotaShares).toEqual([{ ...detail, status: "VALID" }]);
    expect((await batch.listQuotaShares({ jobQueue: jobQueueArn, nextToken })).quotaShares).toMatchObject([
      { quotaShareName: "b" },
    ]);
    const stranger = slipway.as({ account: "111111111111" }).batch;
    expect(await messageOf(stranger.describeQuotaShare({ quotaShareArn }))).toContain("does not exist");

    expect(await messageOf(batch.deleteQuotaShare({ quotaShareArn }))).toContain("enabled quota share");
    await batch.updateQuotaShare({ quotaShareArn, state: "DISABLED" });
    await batch.untagResource({ resourceArn: quotaShareArn, tagKeys: ["team"] });
    expect((await batch.describeQuotaShare({ quotaShareArn })).tags).toEqual({});
    await batch.deleteQuotaShare({ quotaShareArn });
    expect(await messageOf(batch.describeQuotaShare({ quotaShareArn }))).toContain("does not exist");
  });

  it("is one of at most 20, and goes with its queue", async () => {
    const { batch } = slipway;
    const { arn: jobQueue } = await createServiceQueue();
    let quotaShareArn;
    for (let made = 0; made < 20; made++) ({ quotaShareArn } = await createShare(jobQueue));
    expect(await messageOf(createShare(jobQueue))).toContain("at most 20");
    await batch.updateJobQueue({ jobQueue, state: "DISABLED" });
    await batch.deleteJobQueue({ jobQueue });
    expect(await messageOf(batch.describeQuotaShare({ quotaShareArn }))).toContain("does not exist");
  });

  it("needs a queue with a quota share policy, and a strategy that borrows for a borrowLimit", async () => {
    const { arn } = await createServiceQueue({ schedulingPolicyArn: undefined });
    expect(await messageOf(createShare(arn))).toContain("has a quotaSharePolicy");
    const resourceSharingConfiguration = { strategy: "LEND", borrowLimit: 5 };
    expect(await messageOf(createShare(arn, { resourceSharingConfiguration }))).toContain("LEND_AND_BORROW");
  });
});
