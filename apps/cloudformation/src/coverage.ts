import type { CoverageNotes, ServiceCoverage } from "@slipway/aws-protocol";
import { cloudFormationService } from "@slipway/aws-protocol/cloudformation";
import * as handlers from "./operations/index.ts";

const notes: CoverageNotes = {
  paragraphs: [
    "[CloudFormation](cloudformation.md) is the manual.",
    "Each service above lists its resource types. `AWS::CDK::Metadata` is accepted too.",
  ],
  refusedOperations: [
    {
      operations: /./,
      reason: "It has stacks and change sets, and no stack sets, stack policies, hooks, drift detection or registry.",
    },
  ],
  storedOnly: {
    "`RoleARN`, `NotificationARNs`, `RollbackConfiguration`":
      "No role is assumed, no topic is told and no alarm is watched.",
    "`CreationPolicy`, `UpdatePolicy`": "They act only on types that Slipway does not have.",
  },
  refused: {
    "Stack policies, `ResourceTypes`, `DeploymentMode`, and importing resources": "",
    "Nested stacks, custom resources, macros, and transforms other than `AWS::LanguageExtensions`": "",
    "`Fn::RefAll`, `Fn::ValueOf`, `Fn::ValueOfAll`": "",
    "`Users` and `Groups` of IAM policies": "There are only roles.",
  },
  differences: [
    "A resource carries the tag `slipway:cloudformation:id`, and no `aws:cloudformation:` tags.",
    "A resource that was deleted and made again by hand is never changed or deleted by its stack, unless its type has no tags.",
    "YAML anchors, aliases and merge keys work. Unquoted `yes`, `no`, `on` and `off` stay text unless the property is a boolean.",
    "Parameters of types such as `AWS::EC2::VPC::Id` take made-up ids.",
    "A security group whose `VpcId` is made up goes in the default VPC.",
    "`Ref` of a security group is its id even without `VpcId`, where AWS gives its name.",
    "`Fn::Length`, `Fn::ToJsonString` and `DefaultValue` work without the transform.",
    "Events have no `ResourceProperties`, change sets no property values, and `GetTemplate` and resource metadata are as written.",
    "`DeploymentConfig`, `DisableValidation` and `IncludeNestedStacks` are ignored.",
  ],
};

export const coverage: ServiceCoverage = {
  title: "CloudFormation",
  model: cloudFormationService.model,
  handlers,
  notes: [notes],
};
