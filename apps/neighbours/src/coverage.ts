import type { ServiceCoverage } from "@slipway/aws-protocol";
import { handlers as ec2 } from "./ec2/index.ts";
import { handlers as events } from "./events/index.ts";
import { handlers as iam } from "./iam/index.ts";
import { handlers as secrets } from "./secrets/index.ts";
import { handlers as ssm } from "./ssm/index.ts";
import { handlers as sts } from "./sts/index.ts";

export const coverage: ServiceCoverage[] = [
  {
    title: "EventBridge",
    handlers: events,
    notes: [
      {
        paragraphs: ["[Neighbours](neighbours.md#events) says which events there are and how they are delivered."],
        storedOnly: {
          "`ScheduleExpression`": "A scheduled rule never fires.",
          "A target that is no log group, Batch queue, ECS cluster or SQS queue":
            "An event for it is dropped, with a warning.",
          "`DeadLetterConfig`, `RoleArn`, `KmsKeyIdentifier`, `LogConfig`": "",
        },
        refused: { "Partner event sources": "" },
        differences: [
          "A log target gets one stream, named for the rule.",
          "A bus has at most 1,000 rules. A `PutEvents` call holds at most 256 KiB, nested at most 100 levels deep.",
        ],
      },
    ],
  },
  {
    title: "SSM",
    handlers: ssm,
    notes: [
      {
        storedOnly: { "`KeyId`, `DataType`": "A `SecureString` is not encrypted in the data folder." },
        refused: { "Parameter `Policies`": "" },
        differences: ["AWS's own parameters under `/aws/` do not exist."],
      },
    ],
  },
  {
    title: "Secrets Manager",
    handlers: secrets,
    notes: [
      {
        storedOnlyOperations: [{ operations: /ResourcePolicy$/, reason: "No policy is enforced." }],
        storedOnly: { "`KmsKeyId`": "A value is not encrypted in the data folder." },
        refused: { "Rotation, replicas, managed external secrets and sorting by last access": "" },
        differences: [
          "A secret past its recovery window cannot be read, but stays in the data folder until its name is used again.",
        ],
      },
    ],
  },
  {
    title: "STS",
    handlers: sts,
    notes: [
      {
        differences: [
          "Any role can be assumed, even one that does not exist. Session policies and tags are ignored, and credentials outlast their `Expiration`.",
        ],
      },
    ],
  },
  {
    title: "IAM",
    handlers: iam,
    notes: [
      {
        storedOnlyOperations: [{ operations: /./, reason: "No policy is enforced." }],
        differences: [
          "Any ARN of an AWS managed policy can be attached, but none can be read or listed.",
          "A service-linked role exists only once you create it, and has no policy attached.",
        ],
      },
    ],
  },
  {
    title: "EC2",
    handlers: ec2,
    notes: [
      {
        storedOnlyOperations: [
          {
            operations: /^(?!Describe(Instances|NetworkInterfaces)$)/,
            reason: "Subnets, routes and security groups do not shape tasks' traffic.",
          },
        ],
        refused: {
          "IPv6 ranges of VPCs and subnets, IPAM pools, Outposts and routes to VPC endpoints": "",
          "Regional NAT gateways, their secondary addresses, and address pools": "",
        },
        differences: [
          "Every region has six availability zones, and its default VPC has subnets in the first three.",
          "An account has at most 2,000 EC2 resources in a region, counting each security group rule.",
          "A subnet or security group can be deleted while a task uses it.",
          "A network interface is a live `awsvpc` task's. Its address is the container's, outside the subnet's range, and is never public.",
          "An Elastic IP is from 198.18.0.0/15 and reaches nothing. A deleted NAT gateway is gone at once.",
          "An instance is a cluster's container instance, and has the type `slipway.local`.",
          "Only the common filters are known. Any other is refused by name.",
        ],
      },
    ],
  },
];
