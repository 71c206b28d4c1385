import type { Ecs } from "@slipway/aws-protocol";
import { checkCount, checkName, checkRange, firstRepeat, invalid } from "../input-checks.ts";

type Definition = Ecs.RegisterTaskDefinitionRequest;

export function checkContainer(container: Ecs.ContainerDefinition, definition: Definition): void {
  const { name, image, healthCheck, restartPolicy, linuxParameters } = container;
  checkName("Container.name", name);
  if (!image) throw invalid("Container.image should not be null or empty.");
  if (/[^!-~]/.test(image)) throw invalid("Container.image contains invalid characters.");
  checkRuntimeInputs(container);
  checkSecrets(container, definition);
  checkMounts(container, definition);
  checkNetwork(container, definition);
  checkLogConfiguration(container);
  if (healthCheck) checkHealthCheck(healthCheck);
  for (const field of ["startTimeout", "stopTimeout"] as const) {
    if ((container[field] ?? 0) < 0) throw invalid(`Invalid '${field}' setting for container '${name}'.`);
  }
  checkRange("'restartAttemptPeriod'", restartPolicy?.restartAttemptPeriod, 60, 1800);
  checkCount("'ignoredExitCodes'", restartPolicy?.ignoredExitCodes, 50);
  checkRange("'swappiness'", linuxParameters?.swappiness, 0, 100);
}

/** The rules for what both a container's definition and its override can hold. */
export function checkRuntimeInputs(container: Ecs.ContainerOverride): void {
  const { environment = [], environmentFiles, resourceRequirements = [] } = container;
  if (environment.some(({ name }) => !name?.trim()))
    throw invalid("Environment variable name cannot be null or blank.");
  checkCount("'environmentFiles'", environmentFiles, 10);
  for (const { type, value } of resourceRequirements) {
    if (type === "GPU" && !/^(\d+|ALL)$/.test(value)) throw invalid(`Invalid GPU count '${value}'.`);
  }
}

function checkSecrets({ secrets = [], environment = [] }: Ecs.ContainerDefinition, definition: Definition): void {
  if (secrets.length === 0) return;
  const variables = new Set(environment.map(({ name }) => name));
  const shared = firstRepeat([...variables, ...secrets.map(({ name }) => name)]);
  if (shared !== undefined) {
    throw invalid(
      `The secret name must be unique and not shared with any new or existing environment variables set on the container, such as '${shared}'.`,
    );
  }
  if (!definition.executionRoleArn) {
    throw invalid("When you are specifying container secrets, you must also specify a value for 'executionRoleArn'.");
  }
}

function checkMounts({ name, mountPoints = [] }: Ecs.ContainerDefinition, { volumes = [] }: Definition): void {
  const volumeNames = new Set(volumes.map((volume) => volume.name));
  for (const { sourceVolume = "", containerPath } of mountPoints) {
    if (!volumeNames.has(sourceVolume)) throw invalid(`Unknown volume '${sourceVolume}'.`);
    if (!containerPath) throw invalid(`A mount point of container '${name}' has no 'containerPath'.`);
  }
}

function checkNetwork(container: Ecs.ContainerDefinition, { networkMode = "bridge" }: Definition): void {
  if (container.links?.length && networkMode !== "bridge") {
    throw invalid(`Links are not supported when networkMode=${networkMode}.`);
  }
  if (networkMode !== "awsvpc") return;
  const unsupported = "not supported on container when networkMode=awsvpc.";
  if (container.hostname) throw invalid(`hostname is ${unsupported}`);
  if (container.extraHosts?.length) throw invalid(`Extra hosts are ${unsupported}`);
  if (container.dnsServers?.length) throw invalid(`DNS servers are ${unsupported}`);
  if (container.dnsSearchDomains?.length) throw invalid(`DNS search domains are ${unsupported}`);
  if (container.disableNetworking) throw invalid(`Disable Networking is ${unsupported}`);
}

function checkLogConfiguration({ logConfiguration }: Ecs.ContainerDefinition): void {
  if (logConfiguration?.logDriver !== "awslogs") return;
  const missing = ["awslogs-region", "awslogs-group"].filter((option) => !logConfiguration.options?.[option]);
  if (missing.length > 0) throw invalid(`Log driver awslogs requires options: ${missing.join(", ")}`);
}

function checkHealthCheck({ command, interval, timeout, retries, startPeriod }: Ecs.HealthCheck): void {
  if (command.length === 0) throw invalid("You must specify a health check command.");
  checkRange("Health check interval", interval, 5, 300);
  checkRange("Health check timeout", timeout, 2, 60);
  checkRange("Health check retries", retries, 1, 10);
  checkRange("Health check startPeriod", startPeriod, 0, 300);
}
