import type { Ecs } from "@slipway/aws-protocol";
import { checkRange, invalid } from "../input-checks.ts";
import { checkFargateSize, parseTaskSize } from "./sizes.ts";

type Definition = Ecs.RegisterTaskDefinitionRequest;

const LOG_DRIVERS: Ecs.LogDriver[] = ["awslogs", "splunk", "awsfirelens"];

export const isEcrImage = (image = "") => /^\d{12}\.dkr\.ecr\./.test(image);

export function needsGpu({ resourceRequirements = [] }: Ecs.ContainerOverride): boolean {
  return resourceRequirements.some(({ type }) => type === "GPU");
}

function checkUnused(features: Record<string, unknown>): void {
  for (const [feature, used] of Object.entries(features)) {
    if (used) throw invalid(`Fargate compatible task definitions do not support ${feature}.`);
  }
}

/** Why a definition that is otherwise valid cannot run on Fargate. */
export function checkFargate(definition: Definition): void {
  const { volumes = [] } = definition;
  if (definition.networkMode !== "awsvpc") throw invalid("Fargate only supports network mode ‘awsvpc’.");
  checkFargateSize(parseTaskSize(definition));
  checkUnused({
    constraints: definition.placementConstraints?.length,
    ipcMode: definition.ipcMode,
    "pidMode 'host'": definition.pidMode === "host",
    sourcePath: volumes.some(({ host }) => host?.sourcePath),
    dockerVolumeConfiguration: volumes.some(({ dockerVolumeConfiguration }) => dockerVolumeConfiguration),
  });
  for (const container of definition.containerDefinitions) {
    checkFeatures(container);
    checkLogAndImage(container, definition);
  }
}

function checkFeatures(container: Ecs.ContainerDefinition): void {
  if (container.privileged)
    throw invalid("Fargate requires that the 'privileged' setting be 'false' at the container level.");
  const { capabilities, devices, maxSwap, swappiness, sharedMemorySize } = container.linuxParameters ?? {};
  checkUnused({
    dockerSecurityOptions: container.dockerSecurityOptions?.length,
    GPU: needsGpu(container),
    devices: devices?.length,
    maxSwap,
    swappiness,
    sharedMemorySize,
  });
  const added = capabilities?.add?.find((capability) => capability !== "SYS_PTRACE");
  if (added) throw invalid(`${added} is not allowed on Fargate.`);
  checkRange("On Fargate, 'stopTimeout'", container.stopTimeout, 2, 120);
}

function checkLogAndImage({ image, logConfiguration }: Ecs.ContainerDefinition, definition: Definition): void {
  const { logDriver, options } = logConfiguration ?? {};
  const needsRole = "Fargate requires task definition to have execution role ARN to support";
  if (!definition.executionRoleArn && isEcrImage(image)) throw invalid(`${needsRole} ECR images.`);
  if (logDriver && !LOG_DRIVERS.includes(logDriver)) {
    throw invalid(`${logDriver} is not a valid log driver for Fargate. Must be one of [${LOG_DRIVERS.join(",")}]`);
  }
  if (logDriver !== "awslogs") return;
  if (!definition.executionRoleArn) throw invalid(`${needsRole} log driver awslogs.`);
  if (!options?.["awslogs-stream-prefix"]) {
    throw invalid(
      "Fargate requires log configuration options to include awslogs-stream-prefix to support log driver awslogs.",
    );
  }
}
