import type { Batch } from "@slipway/aws-protocol";
import type { ComputeEnvironment } from "@slipway/batch-state";

export type Platform = Batch.PlatformCapability;

type Environment = Pick<Batch.ComputeEnvironmentDetail, "computeResources">;

export function platformOf({ platformCapabilities }: Pick<Batch.JobDefinition, "platformCapabilities">): Platform {
  return platformCapabilities?.[0] ?? "EC2";
}

export function isFargateType(type: Batch.CRType | undefined): boolean {
  return type === "FARGATE" || type === "FARGATE_SPOT";
}

export function platformOfEnvironment({ computeResources }: Environment): Platform {
  if (computeResources?.type === "ECS_MANAGED_INSTANCES") return "MANAGED_INSTANCES";
  return isFargateType(computeResources?.type) ? "FARGATE" : "EC2";
}

export const isFargateEnvironment = (environment: Environment) => platformOfEnvironment(environment) === "FARGATE";

export function canRun(environment: ComputeEnvironment, platform: Platform): boolean {
  return platformOfEnvironment(environment) === platform;
}

export const takesNodes = ({ computeResources }: ComputeEnvironment) => computeResources?.type === "EC2";
