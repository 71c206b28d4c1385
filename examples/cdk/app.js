import { App, CfnOutput, LegacyStackSynthesizer, RemovalPolicy, Size, Stack } from "aws-cdk-lib";
import * as batch from "aws-cdk-lib/aws-batch";
import * as ec2 from "aws-cdk-lib/aws-ec2";
import * as ecs from "aws-cdk-lib/aws-ecs";
import * as logs from "aws-cdk-lib/aws-logs";

const app = new App();
const image = ecs.ContainerImage.fromRegistry("busybox");

/** A stack that needs no `cdk bootstrap`, and a network that it does not make. Slipway accepts made-up ids. */
function stackWithNetwork(name) {
  const stack = new Stack(app, name, { synthesizer: new LegacyStackSynthesizer() });
  const vpc = ec2.Vpc.fromVpcAttributes(stack, "Vpc", {
    vpcId: "vpc-0123456789abcdef0",
    availabilityZones: ["us-east-1a"],
    privateSubnetIds: ["subnet-0123456789abcdef0"],
    privateSubnetRouteTableIds: ["rtb-0123456789abcdef0"],
  });
  return { stack, vpc };
}

function jobs() {
  const { stack, vpc } = stackWithNetwork("Jobs");
  const queue = new batch.JobQueue(stack, "Queue");
  queue.addComputeEnvironment(new batch.FargateComputeEnvironment(stack, "Environment", { vpc, maxvCpus: 4 }), 1);
  const definition = new batch.EcsJobDefinition(stack, "Job", {
    container: new batch.EcsFargateContainerDefinition(stack, "Container", {
      image,
      cpu: 0.25,
      memory: Size.mebibytes(512),
      command: ["echo", app.node.tryGetContext("greeting") ?? "hello"],
    }),
  });
  new CfnOutput(stack, "QueueArn", { value: queue.jobQueueArn });
  new CfnOutput(stack, "JobDefinitionArn", { value: definition.jobDefinitionArn });
}

function web() {
  const { stack, vpc } = stackWithNetwork("Web");
  const cluster = new ecs.Cluster(stack, "Cluster", { vpc, enableFargateCapacityProviders: true });
  const taskDefinition = new ecs.FargateTaskDefinition(stack, "Task");
  const logGroup = new logs.LogGroup(stack, "Logs", { removalPolicy: RemovalPolicy.DESTROY });
  taskDefinition.addContainer("web", {
    image,
    command: ["sh", "-c", "trap exit TERM; echo serving; sleep 86400 & wait"],
    logging: ecs.LogDrivers.awsLogs({ logGroup, streamPrefix: "web" }),
  });
  const service = new ecs.FargateService(stack, "Service", {
    cluster,
    taskDefinition,
    minHealthyPercent: 100,
    circuitBreaker: { rollback: true },
  });
  new CfnOutput(stack, "ClusterName", { value: cluster.clusterName });
  new CfnOutput(stack, "ServiceName", { value: service.serviceName });
}

jobs();
web();
