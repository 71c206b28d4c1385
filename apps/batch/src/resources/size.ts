import type { Batch } from "@slipway/aws-protocol";
import { isFargateSize } from "@slipway/aws-protocol";
import { allDistinct, demand } from "./input-checks.ts";
import type { Platform } from "./platform.ts";

type Sized = Pick<Batch.ContainerProperties, "vcpus" | "memory" | "resourceRequirements">;

export interface Size {
  milliVcpus: number;
  memoryMiB: number;
  gpus: number;
}

export const LEAST_MEMORY_MIB = 4;
/** Nine digits keep every sum of sizes a safe integer. */
const AMOUNT = /^(\d{1,9}(\.\d+)?|\.\d+)$/;

function amountOf({ resourceRequirements }: Sized, type: Batch.ResourceType): number | undefined {
  const requirement = resourceRequirements?.find((candidate) => candidate.type === type);
  return requirement && Number(requirement.value);
}

/** `resourceRequirements` beat the older `vcpus` and `memory`. What is not stated is zero. */
export function sizeOf(container: Sized): Size {
  return {
    milliVcpus: Math.round((amountOf(container, "VCPU") ?? container.vcpus ?? 0) * 1000),
    memoryMiB: amountOf(container, "MEMORY") ?? container.memory ?? 0,
    gpus: amountOf(container, "GPU") ?? 0,
  };
}

export function totalSizeOf(containers: Sized[]): Size {
  const sizes = containers.map(sizeOf);
  const total = (part: keyof Size) => sizes.reduce((sum, size) => sum + size[part], 0);
  return { milliVcpus: total("milliVcpus"), memoryMiB: total("memoryMiB"), gpus: total("gpus") };
}

/** Checks the containers of one task. It is their sum that must suit the platform. */
export function checkSize(containers: Sized[], platform: Platform): void {
  for (const container of containers) checkAmounts(container, platform);
  const { milliVcpus, memoryMiB, gpus } = totalSizeOf(containers);
  const vcpus = milliVcpus / 1000;

  if (platform === "FARGATE") {
    demand(gpus === 0, "GPU not applicable for Fargate.");
    demand(
      isFargateSize(vcpus * 1024, memoryMiB),
      `Fargate resource requirements (${vcpus.toFixed(2)} vCPU, ${memoryMiB} MiB) not valid.`,
    );
  } else {
    demand(vcpus >= 1, `vCPU must be at least 1, got ${vcpus}.`);
    demand(memoryMiB >= LEAST_MEMORY_MIB, `Memory must be at least ${LEAST_MEMORY_MIB} MiB, got ${memoryMiB}.`);
  }
}

function checkAmounts({ vcpus, memory, resourceRequirements = [] }: Sized, platform: Platform): void {
  for (const [name, value] of Object.entries({ vcpus, memory })) {
    if (!value) continue;
    demand(platform !== "FARGATE", `${name} is not applicable for Fargate. Use resource requirements instead.`);
    demand(value > 0, `${name} cannot be negative.`);
  }
  demand(
    allDistinct(resourceRequirements.map(({ type }) => type)),
    "resourceRequirements can name each type only once.",
  );
  for (const { type, value } of resourceRequirements) {
    demand(
      AMOUNT.test(value) && (type === "VCPU" || Number.isInteger(Number(value))),
      `Value ${value} for type ${type} in resourceRequirement is not valid.`,
    );
  }
}
