import type { Batch } from "@slipway/aws-protocol";
import { allDistinct, checkAtLeast, checkNotSet, checkOneOf, checkRange, demand } from "./input-checks.ts";
import type { Platform } from "./platform.ts";
import { checkSize } from "./size.ts";

/** `containerProperties` describes a task and its one container together; `ecsProperties` sets them apart. */
type Container = Batch.ContainerProperties | Batch.TaskContainerProperties;
type Task = Omit<Batch.EcsTaskProperties, "containers">;

const MOST_CONTAINERS = 10;
const IMAGE = /^[\w:./#@-]{1,255}$/;
const VOLUME_NAME = /^[\w-]{1,255}$/;
const ULIMITS = "core cpu data fsize locks memlock msgqueue nice nofile nproc rss rtprio rttime sigpending stack".split(
  " ",
);
const FARGATE_LOG_DRIVERS = ["awslogs", "splunk", "awsfirelens"];

export function checkContainerProperties(properties: Batch.ContainerProperties, platform: Platform): void {
  const { fargatePlatformConfiguration } = properties;
  checkTask(properties, [properties], platform);
  if (platform === "EC2") checkNotSet({ fargatePlatformConfiguration }, "EC2");
}

export function checkTask(task: Task, containers: Container[], platform: Platform): void {
  const { volumes = [], networkConfiguration, ephemeralStorage, runtimePlatform } = task;
  const volumeNames = volumes.map(({ name = "" }) => name);
  for (const name of volumeNames) {
    demand(VOLUME_NAME.test(name), "A volume's name must be 1 to 255 letters, numbers, hyphens and underscores.");
  }
  demand(allDistinct(volumeNames), "Volume names must be unique.");
  const knownVolumes = new Set(volumeNames);
  for (const container of containers) checkContainer(container, knownVolumes);
  checkSize(containers, platform);
  checkOneOf("cpuArchitecture", runtimePlatform?.cpuArchitecture, ["X86_64", "ARM64"]);

  if (platform !== "FARGATE") {
    checkNotSet({ networkConfiguration, ephemeralStorage }, platform);
    return;
  }
  demand(task.executionRoleArn, "executionRoleArn is required for Fargate jobs.");
  checkRange("ephemeralStorage.sizeInGiB", ephemeralStorage?.sizeInGiB, 21, 200);
  for (const { host } of volumes) checkNotSet({ "host.sourcePath": host?.sourcePath }, "Fargate");
  for (const { privileged, linuxParameters, logConfiguration } of containers) {
    const { devices, tmpfs, sharedMemorySize, maxSwap, swappiness } = linuxParameters ?? {};
    checkNotSet({ privileged, devices, tmpfs, sharedMemorySize, maxSwap, swappiness }, "Fargate");
    checkOneOf("logDriver on Fargate", logConfiguration?.logDriver, FARGATE_LOG_DRIVERS);
  }
}

function checkContainer(container: Container, knownVolumes: Set<string>): void {
  const { image, environment = [], secrets = [], mountPoints = [], ulimits = [], linuxParameters = {} } = container;
  checkImage(image);
  for (const { name } of [...environment, ...secrets]) checkVariableName(name);
  for (const { sourceVolume = "", containerPath } of mountPoints) {
    demand(knownVolumes.has(sourceVolume), `Unknown volume '${sourceVolume}' in mountPoints.`);
    demand(containerPath, "containerPath is required in mountPoints.");
  }
  for (const { name } of ulimits) checkOneOf("A ulimit's name", name, ULIMITS);
  checkAtLeast("sharedMemorySize", linuxParameters.sharedMemorySize, 0);
  checkAtLeast("maxSwap", linuxParameters.maxSwap, 0);
  checkRange("swappiness", linuxParameters.swappiness, 0, 100);
  for (const { size } of linuxParameters.tmpfs ?? []) checkAtLeast("tmpfs size", size, 1);
}

export function checkContainerCount({ length }: unknown[]): void {
  demand(length >= 1 && length <= MOST_CONTAINERS, `Number of containers must be between 1 and ${MOST_CONTAINERS}`);
}

export function checkImage(image: string | undefined): void {
  demand(image, "Container image is required.");
  demand(IMAGE.test(image), "Container image must be at most 255 letters, numbers and the characters - _ : . / # @");
}

export function checkVariableName(name: string | undefined): void {
  demand(name, "Environment variable name cannot be empty.");
  demand(!name.startsWith("AWS_BATCH"), `Environment variable ${name} cannot start with AWS_BATCH, which is reserved.`);
}

export function normalizeContainerProperties(
  properties: Batch.ContainerProperties,
  platform: Platform,
): Batch.ContainerProperties {
  const { volumes = [], linuxParameters } = properties;
  const filled = {
    ...normalizeContainer(properties),
    volumes,
    // Not in `ecsProperties`, where Terraform takes these lists for drift.
    linuxParameters: linuxParameters && { devices: [], tmpfs: [], ...linuxParameters },
  };
  if (platform === "EC2") return filled;
  const platformVersion = properties.fargatePlatformConfiguration?.platformVersion ?? "LATEST";
  return { ...filled, fargatePlatformConfiguration: { platformVersion } };
}

/** Adds what AWS adds and no more: Terraform takes any other member for drift. */
export function normalizeContainer<T extends Container>(container: T): T {
  const { environment = [], logConfiguration } = container;
  return {
    command: [],
    mountPoints: [],
    ulimits: [],
    secrets: [],
    resourceRequirements: [],
    ...container,
    environment: environment.filter(({ value }) => value),
    logConfiguration: logConfiguration && { secretOptions: [], ...logConfiguration },
  };
}
