import { type Batch, batchErrors } from "@slipway/aws-protocol";
import { containerNameOf, type JobDefinition, type JobSpec } from "@slipway/batch-state";
import { checkConsumables } from "../resources/consumables.ts";
import { checkTask } from "../resources/container-properties.ts";
import {
  checkContainerProperties,
  checkRetryStrategy,
  checkTags,
  checkTimeout,
  normalizeRetryStrategy,
  platformOf,
} from "../resources/index.ts";
import { allDistinct, checkCount, demand } from "../resources/input-checks.ts";
import { checkLaunchable } from "./check-launchable.ts";
import { NO_EKS } from "./refusals.ts";

type Overridable = Pick<Batch.ContainerProperties, "command" | "environment" | "resourceRequirements">;

const REFERENCE = "Ref::";

/** Applies a submission's overrides and parameters to its definition, and checks the result. */
export function resolveSpec(id: string, definition: JobDefinition, request: Batch.SubmitJobRequest): JobSpec {
  checkRetryStrategy(request.retryStrategy);
  checkTimeout(request.timeout);
  checkTags(request.tags);
  const { consumableResourcePropertiesOverride: consumables } = request;
  checkConsumables(consumables);
  const parameters = { ...definition.parameters, ...request.parameters };
  const propagateTags = request.propagateTags ?? definition.propagateTags;
  return {
    id,
    ...resolveWorkload(definition, request, parameters),
    arraySize: request.arrayProperties?.size,
    parameters,
    tags: request.tags ?? {},
    definitionTags: propagateTags ? definition.tags : undefined,
    propagateTags,
    retryStrategy: normalizeRetryStrategy(
      hasContent(request.retryStrategy) ? request.retryStrategy : definition.retryStrategy,
    ),
    platformCapabilities: definition.platformCapabilities,
    dependsOn: request.dependsOn ?? [],
    consumableResourceProperties: consumables?.consumableResourceList
      ? consumables
      : definition.consumableResourceProperties,
  };
}

function resolveWorkload(
  definition: JobDefinition,
  request: Batch.SubmitJobRequest,
  parameters: Record<string, string>,
): Pick<JobSpec, "container" | "task" | "overridden"> {
  if (definition.eksProperties) throw batchErrors.client(NO_EKS);
  if (definition.nodeProperties) throw batchErrors.client("Slipway does not support multi-node jobs.");
  demand(!hasContent(request.nodeOverrides), "nodeOverrides can be set only for multi-node jobs.");
  demand(!hasContent(request.eksPropertiesOverride), "eksPropertiesOverride can be set only for Batch on EKS jobs.");
  const platform = platformOf(definition);

  if (definition.containerProperties) {
    demand(
      !hasContent(request.ecsPropertiesOverride),
      "ecsPropertiesOverride can be set only for jobs with ecsProperties.",
    );
    const { vcpus, memory, instanceType, ...overrides } = request.containerOverrides ?? {};
    demand(!instanceType, "instanceType can be overridden only for multi-node jobs.");
    const { merged, overridden } = applyOverrides(definition.containerProperties, overrides, parameters);
    const container = { ...merged, vcpus: vcpus || merged.vcpus, memory: memory || merged.memory };
    checkContainerProperties(container, platform);
    checkLaunchable({ ...container, ...container.fargatePlatformConfiguration }, [container]);
    return { container, overridden: [overridden] };
  }

  demand(!hasContent(request.containerOverrides), "containerOverrides cannot be set for jobs with ecsProperties.");
  const task = definition.ecsProperties?.taskProperties[0];
  demand(task, "The job definition has nothing to run.");
  const overrides = overridesByContainer(task, request.ecsPropertiesOverride);
  const results = task.containers.map((container, i) => applyOverrides(container, overrides[i] ?? {}, parameters));
  const containers = results.map(({ merged }) => merged);
  checkTask(task, containers, platform);
  checkLaunchable(task, containers);
  return { task: { ...task, containers }, overridden: results.map(({ overridden }) => overridden) };
}

/** In the order of the task's containers. An override needs no name if there is only one to choose. */
function overridesByContainer(
  task: Batch.EcsTaskProperties,
  { taskProperties = [] }: Batch.EcsPropertiesOverride = {},
): (Overridable | undefined)[] {
  checkCount("taskProperties", taskProperties, 1);
  const overrides = taskProperties[0]?.containers?.filter(hasContent) ?? [];
  const names = task.containers.map(containerNameOf);
  const targets = overrides.map(({ name }) => name || (names.length === 1 ? names[0] : undefined));
  for (const target of targets) {
    demand(target, "A container override needs a name when the job has several containers.");
    demand(names.includes(target), `containerName ${target} must reference a defined container.`);
  }
  demand(allDistinct(targets), "A container can be overridden only once.");
  return names.map((name) => overrides[targets.indexOf(name)]);
}

/** For "not set", clients send structures that hold nothing but empty lists and structures. */
function hasContent(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(hasContent) : Boolean(value);
}

function applyOverrides<T extends Overridable>(
  container: T,
  overrides: Overridable,
  parameters: Record<string, string>,
) {
  if (overrides.command?.includes("")) throw batchErrors.invalidInput("Command cannot be empty");
  const template = overrides.command?.length ? overrides.command : (container.command ?? []);
  const command = template.map((argument) => substitute(argument, parameters));
  const variables = (overrides.environment ?? []).map(({ name = "", value = "" }) => ({ name, value }));
  const merged: T = {
    ...container,
    command,
    environment: mergeBy("name", container.environment, variables),
    resourceRequirements: mergeBy("type", container.resourceRequirements, overrides.resourceRequirements),
  };
  const overridden = {
    command: JSON.stringify(command) !== JSON.stringify(container.command ?? []),
    variables: variables.map(({ name }) => name),
  };
  return { merged, overridden };
}

function substitute(argument: string, parameters: Record<string, string>): string {
  if (!argument.startsWith(REFERENCE)) return argument;
  const name = argument.slice(REFERENCE.length);
  const value = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
  if (value === undefined)
    throw batchErrors.client(`Unable to substitute value. No parameter found for reference ${name}`);
  return value;
}

function mergeBy<T>(key: keyof T, base: T[] = [], overrides: T[] = []): T[] {
  return [...new Map([...base, ...overrides].map((entry) => [entry[key], entry])).values()];
}
