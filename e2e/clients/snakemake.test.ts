import { describe, expect, it } from "vitest";
import { createQueue, describeJob, endOf, outputOf, registerDefinition, sized } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();

/** The plugin's own definitions are all privileged, which neither the process driver nor a nested engine can run. */
const register = (script, privileged = false) =>
  registerDefinition(slipway, {
    containerProperties: {
      command: ["/bin/bash", "-c", script],
      environment: [{ name: "RULE", value: "align" }],
      jobRoleArn: "arn:aws:iam::000000000000:role/snakemake",
      privileged,
      resourceRequirements: sized(1, 1024),
    },
    platformCapabilities: ["EC2"],
    timeout: { attemptDurationSeconds: 300 },
    tags: {},
  });

describe.concurrent("the calls of Snakemake's aws-batch plugin", () => {
  it("learn that the queue is not on Fargate", async () => {
    const { jobQueues } = await slipway.batch.describeJobQueues({ jobQueues: [(await createQueue(slipway)).arn] });
    const computeEnvironments = jobQueues[0].computeEnvironmentOrder.map((each) => each.computeEnvironment);
    const [{ computeResources }] = (await slipway.batch.describeComputeEnvironments({ computeEnvironments }))
      .computeEnvironments;
    expect(computeResources.type).toBe("EC2");
  });

  it("are told which flag a privileged job needs", async () => {
    const jobDefinition = await register("true", true);
    const job = await endOf(slipway, await (await createQueue(slipway)).submit({ jobDefinition }));
    expect(job).toMatchObject({
      status: "FAILED",
      container: { reason: expect.stringContaining("--allow-privileged") },
    });
  });

  it.each([
    [0, "SUCCEEDED"],
    [2, "FAILED"],
  ])("run a job that exits %i, and clean up without changing it", async (exitCode, status) => {
    const { batch } = slipway;
    const jobDefinition = await register(`echo $RULE; exit ${exitCode}`);
    const jobId = await (await createQueue(slipway)).submit({ jobDefinition });
    expect(await describeJob(slipway, jobId)).toMatchObject({ jobId });
    const job = await endOf(slipway, jobId);
    expect(job).toMatchObject({ status, jobDefinition, container: { exitCode } });
    expect(await outputOf(slipway, job.container)).toEqual(["align"]);

    await batch.terminateJob({ jobId, reason: "Terminated by Snakemake" });
    await batch.deregisterJobDefinition({ jobDefinition: job.jobDefinition });
    expect(await describeJob(slipway, jobId)).toEqual(job);
    const { jobDefinitions } = await batch.describeJobDefinitions({ jobDefinitions: [jobDefinition] });
    expect(jobDefinitions).toMatchObject([{ status: "INACTIVE" }]);
  });
});
