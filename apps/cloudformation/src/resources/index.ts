import { own } from "../template/values.ts";
import { BATCH_TYPES } from "./batch.ts";
import { EC2_NAT_TYPES } from "./ec2-nat.ts";
import { EC2_NETWORK_TYPES } from "./ec2-network.ts";
import { EC2_SECURITY_GROUP_TYPES } from "./ec2-security-groups.ts";
import { ECS_TYPES } from "./ecs.ts";
import { EVENTS_TYPES } from "./events.ts";
import { IAM_TYPES } from "./iam.ts";
import { LOGS_TYPES } from "./logs.ts";
import type { ResourceType } from "./resource-type.ts";
import { SECRETS_MANAGER_TYPES } from "./secrets-manager.ts";
import { SSM_TYPES } from "./ssm.ts";

export const RESOURCE_TYPES: Record<string, ResourceType> = {
  ...BATCH_TYPES,
  ...EC2_NAT_TYPES,
  ...EC2_NETWORK_TYPES,
  ...EC2_SECURITY_GROUP_TYPES,
  ...ECS_TYPES,
  ...EVENTS_TYPES,
  ...IAM_TYPES,
  ...LOGS_TYPES,
  ...SECRETS_MANAGER_TYPES,
  ...SSM_TYPES,
};

/** On AWS too, it exists only as an entry of its stack. */
export const INERT_TYPE = "AWS::CDK::Metadata";

/** Nothing for an inert type, and for one that Slipway does not have. */
export const typeNamed = (name: string) => own(RESOURCE_TYPES, name);

export const isSupported = (name: string) => typeNamed(name) !== undefined || name === INERT_TYPE;
