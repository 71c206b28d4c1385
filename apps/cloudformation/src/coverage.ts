import type { CoverageNotes, ServiceCoverage } from "@slipway/aws-protocol";
import { cloudFormationService } from "@slipway/aws-protocol/cloudformation";
import * as handlers from "./operations/index.ts";
import { STORED_ONLY_TYPES } from "./types/stored-only.ts";

const notes: CoverageNotes = {
  paragraphs: [
    "[CloudFormation](cloudformation.md) is the manual.",
    "Each service lists the resource types that it makes. `AWS::CloudFormation::Stack` and `AWS::CDK::Metadata` work too.",
    `These types are stored only, unless their service lists them: ${[...STORED_ONLY_TYPES].map((name) => `\`${name.replace("AWS::", "")}\``).join(", ")}.`,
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
    "`CreationPolicy`, `UpdatePolicy`": "They act only on types that Slipway does not make.",
  },
  refused: {
    "Stack policies, `ResourceTypes`, `DeploymentMode`, and change sets of type `IMPORT`": "",
    "Macros, and custom resources other than the CDK's that are listed above": "",
    "`Users` and `Groups` of IAM policies": "There are only roles.",
  },
  differences: [
    "A resource carries the tag `slipway:cloudformation:id`, and no `aws:cloudformation:` tags.",
    "A resource that was deleted and made again by hand is never changed or deleted by its stack, unless its type has no tags.",
    "YAML anchors, aliases and merge keys work. Unquoted `yes`, `no`, `on` and `off` stay text unless the property is a boolean.",
    "Parameters of types such as `AWS::EC2::VPC::Id` take made-up ids, so a rule that uses `Fn::RefAll`, `Fn::ValueOf` or `Fn::ValueOfAll` is not checked.",
    "A security group whose `VpcId` is made up goes in the default VPC, and its rules for made-up groups are left out. Any other EC2 resource that names a made-up id is stored only.",
    "A change set does not look into nested stacks, and shows a resource that `ImportExistingResources` will import as `Add`.",
    "SAM's `Globals` and `Connectors` are ignored, and the role that it adds for a function has no policies.",
    "`Ref` of a security group is its id even without `VpcId`, where AWS gives its name.",
    "`Fn::Length`, `Fn::ToJsonString` and `DefaultValue` work without the transform.",
    "Events have no `ResourceProperties`, change sets no property values, and resource metadata is as written. `GetTemplate` expands only `AWS::Include`.",
    "`DeploymentConfig`, `DisableValidation` and `IncludeNestedStacks` are ignored.",
  ],
};

export const coverage: ServiceCoverage = {
  title: "CloudFormation",
  model: cloudFormationService.model,
  handlers,
  notes: [notes],
};
