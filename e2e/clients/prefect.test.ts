import { EC2 } from "@aws-sdk/client-ec2";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { SQS } from "@aws-sdk/client-sqs";
import { describe, expect, it } from "vitest";
import { defineTask, followTask } from "../ecs/launch-task.ts";
import { connect, refusal } from "../support/clients.ts";
import { shell, until } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();
const QueueName = "prefect-ecs-tasks-events";
const TAGS = [{ key: "prefect.io/flow-run-id", value: "0195c1e2-7a3b-7c4d-8e5f-6a7b8c9d0e1f" }];
const SIZE = { cpu: 1024, memory: 2048 };
const DEFINITION = {
  cpu: "1024",
  memory: "2048",
  networkMode: "awsvpc",
  requiresCompatibilities: ["FARGATE"],
  executionRoleArn: "arn:aws:iam::000000000000:role/prefect",
};

/** Runs a flow with the worker's defaults: Fargate, in every subnet of the default VPC. */
async function runFlow(host, script) {
  const ec2 = connect(EC2, host);
  const [{ VpcId }] = (await ec2.describeVpcs({ Filters: [{ Name: "isDefault", Values: ["true"] }] })).Vpcs;
  expect((await ec2.describeVpcs({ VpcIds: [VpcId] })).Vpcs).toHaveLength(1);
  const { Subnets } = await ec2.describeSubnets({ Filters: [{ Name: "vpc-id", Values: [VpcId] }] });
  const subnets = Subnets.map(({ SubnetId }) => SubnetId);
  const { tasks, failures } = await host.ecs.runTask({
    taskDefinition: await defineTask(host, [SIZE], DEFINITION),
    launchType: "FARGATE",
    networkConfiguration: { awsvpcConfiguration: { subnets, assignPublicIp: "ENABLED", securityGroups: [] } },
    overrides: { containerOverrides: [{ name: "main", command: shell(script), environment: [], ...SIZE }] },
    tags: TAGS,
  });
  expect(failures).toEqual([]);
  return { ...followTask(host, tasks[0].taskArn), taskArn: tasks[0].taskArn };
}

const errorCodeOf = (call) => call.catch(({ Code }) => Code);

describe.concurrent("the calls of Prefect's ECS worker", () => {
  it("run a flow with the defaults, in a log group that did not exist", async () => {
    const run = await runFlow(slipway, "echo flow");
    expect(await run.finalOutput()).toEqual(["flow"]);
  });

  it("find nothing unexpected in a definition, and so reuse it", async () => {
    const containerDefinitions = [{ name: "prefect", image: "busybox", ...SIZE }];
    const request = { family: "prefect", containerDefinitions, ...DEFINITION };
    await slipway.ecs.registerTaskDefinition(request);
    const { taskDefinition } = await slipway.ecs.describeTaskDefinition({ taskDefinition: "prefect" });
    const ignored = ["compatibilities", "taskDefinitionArn", "revision", "status", "requiresAttributes"];
    const comparable = JSON.stringify(taskDefinition, (key, value) =>
      [...ignored, "registeredAt", "registeredBy"].includes(key) || !value || value.length === 0 ? undefined : value,
    );
    expect(JSON.parse(comparable)).toEqual({
      ...request,
      containerDefinitions: [{ ...containerDefinitions[0], essential: true }],
    });
    const deregistered = await slipway.ecs.deregisterTaskDefinition({
      taskDefinition: taskDefinition.taskDefinitionArn,
    });
    expect(deregistered.taskDefinition.status).toBe("INACTIVE");
  });

  it("get the errors that the worker explains", async () => {
    const { ecs } = slipway;
    const taskDefinition = await defineTask(slipway, [{ script: "true" }]);
    expect((await refusal(ecs.runTask({ cluster: "absent", taskDefinition }))).name).toBe("ClusterNotFoundException");
    await ecs.createCluster({ clusterName: "flows" });
    const { message } = await refusal(ecs.stopTask({ cluster: "flows", task: "0".repeat(32) }));
    expect(message).toContain("task was not found");
  });
});

describe("Prefect's worker", () => {
  it("hears of a crash, and finds the run by its task's tag", async () => {
    const [sqs, events] = [connect(SQS, slipway), connect(EventBridge, slipway)];
    expect(await errorCodeOf(sqs.getQueueUrl({ QueueName }))).toBe("AWS.SimpleQueueService.NonExistentQueue");
    await sqs.createQueue({ QueueName });
    const { QueueUrl } = await sqs.getQueueUrl({ QueueName });
    const { Attributes } = await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["QueueArn"] });
    const pattern = { source: ["aws.ecs"], "detail-type": ["ECS Task State Change"] };
    await events.putRule({ Name: "prefect", EventPattern: JSON.stringify(pattern) });
    await events.putTargets({ Rule: "prefect", Targets: [{ Id: "queue", Arn: Attributes.QueueArn }] });

    const run = await runFlow(slipway, "echo crashed; exit 9");
    const { id, time, detail } = await until(async () => {
      const [{ Body, ReceiptHandle }] = (await sqs.receiveMessage({ QueueUrl, WaitTimeSeconds: 5 })).Messages;
      await sqs.deleteMessage({ QueueUrl, ReceiptHandle });
      expect(JSON.parse(Body).detail.lastStatus).toBe("STOPPED");
      return JSON.parse(Body);
    });
    expect([id, time]).toEqual([expect.stringMatching(/^[\w-]{36}$/), expect.stringMatching(/^[\d-]+T[\d:]+Z$/)]);
    const { taskArn } = run;
    expect(detail).toMatchObject({ taskArn, stopCode: "EssentialContainerExited", containers: [{ exitCode: 9 }] });
    const { tasks } = await slipway.ecs.describeTasks({
      cluster: detail.clusterArn,
      tasks: [taskArn],
      include: ["TAGS"],
    });
    expect(tasks).toMatchObject([{ tags: TAGS }]);
    expect(await run.output()).toEqual(["crashed"]);
  });
});
