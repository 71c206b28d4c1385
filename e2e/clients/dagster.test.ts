import { EC2 } from "@aws-sdk/client-ec2";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { describe, expect, it } from "vitest";
import { defineTask, followTask, launchTask } from "../ecs/launch-task.ts";
import { connect, refusal } from "../support/clients.ts";
import { shell, until } from "../support/jobs.ts";
import { SERVE } from "../support/services.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();
const FARGATE = {
  requiresCompatibilities: ["FARGATE"],
  networkMode: "awsvpc",
  cpu: "256",
  memory: "512",
  executionRoleArn: "arn:aws:iam::000000000000:role/dagster",
};
const NETWORK = { subnets: ["subnet-1"], securityGroups: ["sg-1"], assignPublicIp: "ENABLED" };
const onFargate = (awsvpcConfiguration = NETWORK) => ({
  launchType: "FARGATE",
  networkConfiguration: { awsvpcConfiguration },
});

/** The network of the task that Dagster runs in, as it would give it to RunTask. */
async function networkOf({ attachments }) {
  const { details } = attachments.find(({ type }) => type === "ElasticNetworkInterface");
  const detail = Object.fromEntries(details.map(({ name, value }) => [name, value]));
  const [{ Groups, Association }] = (
    await connect(EC2, slipway).describeNetworkInterfaces({ NetworkInterfaceIds: [detail.networkInterfaceId] })
  ).NetworkInterfaces;
  return {
    subnets: [detail.subnetId],
    securityGroups: Groups.map(({ GroupId }) => GroupId),
    assignPublicIp: Association?.PublicIp ? "ENABLED" : "DISABLED",
  };
}

describe.concurrent("the calls of Dagster's EcsRunLauncher", () => {
  it("clone the task that they run in", async () => {
    const { ecs } = slipway;
    const script = `echo $ECS_CONTAINER_METADATA_URI_V4; ${SERVE}`;
    const daemon = await launchTask(slipway, [{ script }], { definition: FARGATE, ...onFargate() });
    await daemon.reaches("RUNNING");
    const uri = await until(async () => new URL((await daemon.output())[0]));
    const { Name } = await (await fetch(uri)).json();
    const { Cluster: cluster, TaskARN } = await (await fetch(`${uri}/task`)).json();
    const [current] = (await ecs.describeTasks({ cluster, tasks: [TaskARN] })).tasks;
    const network = await networkOf(current);
    expect(network).toEqual(NETWORK);

    expect((await refusal(ecs.describeTaskDefinition({ taskDefinition: "run" }))).name).toBe("ClientException");
    const { taskDefinition } = await ecs.describeTaskDefinition({ taskDefinition: current.taskDefinitionArn });
    const own = taskDefinition.containerDefinitions.find(({ name }) => name === Name);
    const containerDefinitions = [{ ...own, name: "run", entryPoint: [], command: [], dependsOn: [] }];
    // The SDK drops the fields that RegisterTaskDefinition does not take, as Dagster does.
    await ecs.registerTaskDefinition({ ...taskDefinition, family: "run", containerDefinitions });
    const described = await ecs.describeTaskDefinition({ taskDefinition: "run" });
    expect(described.taskDefinition.containerDefinitions).toEqual(containerDefinitions);

    const { tasks, failures } = await ecs.runTask({
      cluster,
      taskDefinition: "run",
      ...onFargate(network),
      overrides: {
        cpu: "512",
        memory: "1024",
        containerOverrides: [{ name: "run", command: shell("echo ran"), cpu: 512, memory: 1024 }],
      },
      tags: [{ key: "dagster/run_id", value: "1" }],
    });
    expect(failures).toEqual([]);
    const run = followTask(slipway, tasks[0].taskArn);
    await run.reaches({ lastStatus: "STOPPED", cpu: "512", memory: "1024", containers: [{ exitCode: 0 }] });
    expect(await run.output("run")).toEqual(["ran"]);
    await daemon.stop();
  });

  it("give a run the secrets that are tagged for it, or named by ARN", async () => {
    const secretsManager = connect(SecretsManager, slipway);
    const tagged = async () =>
      (await secretsManager.listSecrets({ Filters: [{ Key: "tag-key", Values: ["dagster"] }] })).SecretList;
    expect(await tagged()).toEqual([]);
    await secretsManager.createSecret({ Name: "TAGGED", SecretString: "one", Tags: [{ Key: "dagster", Value: "" }] });
    const { ARN } = await secretsManager.createSecret({ Name: "NAMED", SecretString: "two" });
    const found = [...(await tagged()), await secretsManager.describeSecret({ SecretId: ARN })];
    const secrets = found.map(({ Name, ARN }) => ({ name: Name, valueFrom: ARN }));
    expect(secrets).toHaveLength(2);
    const containers = [{ script: "echo $TAGGED $NAMED", secrets }];
    const run = await launchTask(slipway, containers, { definition: FARGATE, ...onFargate() });
    expect(await run.finalOutput()).toEqual(["one two"]);
  });

  it("see a crashed run's exit code and last lines", async () => {
    const run = await launchTask(slipway, [{ script: "echo Traceback >&2; exit 1" }]);
    await run.reaches({ lastStatus: "STOPPED", stopCode: "EssentialContainerExited", containers: [{ exitCode: 1 }] });
    expect(await run.output()).toEqual(["Traceback"]);
  });

  it("terminate a run, which then has no exit code 0", async () => {
    const taskDefinition = await defineTask(slipway, [{ script: SERVE }], FARGATE);
    const run = followTask(slipway, (await slipway.ecs.runTask({ taskDefinition, ...onFargate() })).tasks[0].taskArn);
    await run.reaches("RUNNING");
    await run.stop();
    await run.reaches({ lastStatus: "STOPPED", stopCode: "UserInitiated", containers: [{ exitCode: 143 }] });
  });
});
