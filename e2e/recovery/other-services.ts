import { CloudFormation } from "@aws-sdk/client-cloudformation";
import { EC2 } from "@aws-sdk/client-ec2";
import { EventBridge } from "@aws-sdk/client-eventbridge";
import { IAM } from "@aws-sdk/client-iam";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { SSM } from "@aws-sdk/client-ssm";
import { expect } from "vitest";
import { TestStack } from "../cloudformation/stacks.ts";

export const OTHER_CLIENTS = { CloudFormation, EC2, EventBridge, IAM, SecretsManager, SSM };

const TEMPLATE = `
Resources:
  Vpc: { Type: AWS::EC2::VPC, Properties: { CidrBlock: 10.1.0.0/16 } }
  Subnet: { Type: AWS::EC2::Subnet, Properties: { VpcId: !Ref Vpc, CidrBlock: 10.1.0.0/24 } }
  Group: { Type: AWS::EC2::SecurityGroup, Properties: { VpcId: !Ref Vpc, GroupDescription: web } }
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: worker
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{ Effect: Allow, Action: "sts:AssumeRole", Principal: { Service: ecs-tasks.amazonaws.com } }]
  Parameter: { Type: AWS::SSM::Parameter, Properties: { Name: /web/colour, Type: String, Value: blue } }
  Secret: { Type: AWS::SecretsManager::Secret, Properties: { Name: token, SecretString: example } }
  Rule: { Type: AWS::Events::Rule, Properties: { Name: jobs, EventPattern: { source: [aws.batch] } } }
  Cluster: { Type: AWS::ECS::Cluster, Properties: { ClusterName: web } }
  Definition:
    Type: AWS::ECS::TaskDefinition
    Properties: { ContainerDefinitions: [{ Name: main, Image: busybox, Memory: 16 }] }
  Service:
    Type: AWS::ECS::Service
    Properties: { ServiceName: web, Cluster: !Ref Cluster, TaskDefinition: !Ref Definition, DesiredCount: 0 }
Outputs:
  Vpc: { Value: !Ref Vpc, Export: { Name: vpc } }
`;

/** Stores a stack, an ECS service and something of each neighbour, and gives the calls that show them. */
export async function fillOtherServices(slipway) {
  const StackName = "kept";
  await new TestStack(slipway, { name: StackName }).create(TEMPLATE);
  expect((await slipway.ecs.listServices({ cluster: "web" })).serviceArns).toHaveLength(1);
  return [
    ["CloudFormation", "describeStacks", { StackName }],
    ["CloudFormation", "describeStackResources", { StackName }],
    ["CloudFormation", "getTemplate", { StackName }],
    ["CloudFormation", "listExports", {}],
    ["EC2", "describeSubnets", {}],
    ["EC2", "describeSecurityGroups", {}],
    ["EventBridge", "describeRule", { Name: "jobs" }],
    ["IAM", "getRole", { RoleName: "worker" }],
    ["SecretsManager", "getSecretValue", { SecretId: "token" }],
    ["SSM", "getParameter", { Name: "/web/colour" }],
    ["ecs", "describeServices", { cluster: "web", services: ["web"] }],
    ["ecs", "listServiceDeployments", { cluster: "web", service: "web" }],
  ];
}
