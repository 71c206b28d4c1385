import { expect, it } from "vitest";
import { refusal } from "../support/clients.ts";
import { createQueue, endOf, registerDefinition, sized } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();

it("keeps an environment of managed instances as sent and updated, and runs only its own kind of job there", async () => {
  const { batch } = slipway;
  const instanceLaunchTemplate = {
    ec2InstanceProfileArn: "profile",
    networkConfiguration: { subnets: ["subnet-1"], securityGroups: ["sg-1"] },
    capacityOptionType: "SPOT",
  };
  const computeResources = {
    type: "ECS_MANAGED_INSTANCES",
    maxvCpus: 4,
    capacityTags: { team: "data" },
    managedInstancesProvider: { infrastructureRoleArn: "role", instanceLaunchTemplate },
  };
  const read = async () => (await batch.describeComputeEnvironments({})).computeEnvironments[0].computeResources;
  await batch.createComputeEnvironment({ computeEnvironmentName: "managed", type: "MANAGED", computeResources });
  expect(await read()).toEqual(computeResources);

  const update = (changes) =>
    batch.updateComputeEnvironment({ computeEnvironment: "managed", computeResources: changes });
  await update({ maxvCpus: 8, managedInstancesProvider: { instanceLaunchTemplate: { monitoring: "DETAILED" } } });
  expect((await refusal(update({ instanceRole: "role" }))).message).toContain("instanceRole not applicable");
  expect(await read()).toEqual({
    ...computeResources,
    maxvCpus: 8,
    managedInstancesProvider: {
      infrastructureRoleArn: "role",
      instanceLaunchTemplate: { ...instanceLaunchTemplate, monitoring: "DETAILED" },
    },
  });

  const queue = await createQueue(slipway, { environments: ["managed"], jobQueueType: "ECS_MANAGED_INSTANCES" });
  const containers = [{ image: "busybox", command: ["sh", "-c", "exit 3"], resourceRequirements: sized(1, 64) }];
  const jobDefinition = await registerDefinition(slipway, {
    platformCapabilities: ["MANAGED_INSTANCES"],
    ecsProperties: { taskProperties: [{ networkMode: "host", containers }] },
  });
  const job = await endOf(slipway, await queue.submit({ jobDefinition }));
  expect(job.ecsProperties.taskProperties).toMatchObject([{ networkMode: "host", containers: [{ exitCode: 3 }] }]);
  expect((await refusal(queue.submit())).message).toContain("can not run Jobs with capability EC2");

  const [summary] = (await batch.listJobs({ jobQueue: queue.name, jobStatus: "FAILED" })).jobSummaryList;
  expect(summary.scheduledAt).toBeGreaterThanOrEqual(summary.createdAt);
  expect(summary.scheduledAt).toBeLessThanOrEqual(summary.startedAt);
});
