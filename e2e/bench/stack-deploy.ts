import { setTimeout as sleep } from "node:timers/promises";
import { CloudFormation } from "@aws-sdk/client-cloudformation";
import { ExplainedError } from "../demo/program.ts";
import { type Measurement, sample, timed } from "./measurement.ts";

const ROUNDS_PER_STACK = 3;
const LOOK_EVERY_MS = 10;

const resource = (type: string, Properties: object) => ({ Type: `AWS::${type}`, Properties });

/** Ten resources, five deep from the network to the queue. */
function workload(n: number) {
  const ref = (name: string) => ({ Ref: name + n });
  const resources = {
    Vpc: resource("EC2::VPC", { CidrBlock: "10.0.0.0/16" }),
    Subnet: resource("EC2::Subnet", { VpcId: ref("Vpc"), CidrBlock: "10.0.0.0/24" }),
    Group: {
      ...resource("EC2::SecurityGroup", { VpcId: ref("Vpc"), GroupDescription: "jobs" }),
      DependsOn: `Subnet${n}`,
    },
    Role: resource("IAM::Role", {
      AssumeRolePolicyDocument: {
        Version: "2012-10-17",
        Statement: [{ Effect: "Allow", Principal: { Service: "ecs-tasks.amazonaws.com" }, Action: "sts:AssumeRole" }],
      },
    }),
    Logs: resource("Logs::LogGroup", { RetentionInDays: 7 }),
    Cluster: resource("ECS::Cluster", {}),
    Task: resource("ECS::TaskDefinition", { ContainerDefinitions: [{ Name: "main", Image: "busybox", Memory: 64 }] }),
    Environment: resource("Batch::ComputeEnvironment", {
      Type: "MANAGED",
      ComputeResources: { Type: "FARGATE", MaxvCpus: 4, Subnets: [ref("Subnet")], SecurityGroupIds: [ref("Group")] },
    }),
    Queue: resource("Batch::JobQueue", {
      Priority: 1,
      ComputeEnvironmentOrder: [{ Order: 1, ComputeEnvironment: ref("Environment") }],
    }),
    Job: resource("Batch::JobDefinition", {
      Type: "container",
      ContainerProperties: { Image: "busybox", Vcpus: 1, Memory: 64 },
    }),
  };
  return Object.fromEntries(Object.entries(resources).map(([name, definition]) => [name + n, definition]));
}

export const stackDeploy: Measurement = async ({ slipway, rounds }) => {
  const credentials = { accessKeyId: "test", secretAccessKey: "test" };
  const client = new CloudFormation({ endpoint: slipway.url, region: "us-east-1", credentials });
  const TemplateBody = JSON.stringify({ Resources: { ...workload(1), ...workload(2) } });

  async function reach(status: string, StackName: string | undefined): Promise<void> {
    for (;;) {
      const { StackStatus = "", StackStatusReason } = (await client.describeStacks({ StackName })).Stacks?.[0] ?? {};
      if (StackStatus === status) return;
      if (!StackStatus.endsWith("_IN_PROGRESS"))
        throw new ExplainedError(`A stack ended ${StackStatus}: ${StackStatusReason}`);
      await sleep(LOOK_EVERY_MS);
    }
  }

  const samples = await sample(Math.ceil(rounds / ROUNDS_PER_STACK), async () => {
    let stackId: string | undefined;
    const deployMs = await timed(async () => {
      stackId = (await client.createStack({ StackName: "bench", TemplateBody, Capabilities: ["CAPABILITY_IAM"] }))
        .StackId;
      await reach("CREATE_COMPLETE", stackId);
    });
    await client.deleteStack({ StackName: stackId });
    await reach("DELETE_COMPLETE", stackId);
    return deployMs;
  });
  return [{ name: "CreateStack to CREATE_COMPLETE, 20 resources", unit: "ms", samples, target: 2_000 }];
};
