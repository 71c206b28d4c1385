import { type Batch, type Ecs, scopeOfArn } from "@slipway/aws-protocol";
import {
  type ComputeEnvironment,
  clientTokenOf,
  clusterArnOfTask,
  containerNameOf,
  containersOfWorkload,
  definitionNameOf,
  type Job,
  type JobSpec,
  nodeRunBy,
  taskSizeOf,
  type WorkloadContainer,
} from "@slipway/batch-state";
import { BATCH_LOG_GROUP, logStreamPrefixOf } from "../../jobs/log-stream.ts";
import { sizeOf } from "../../resources/size.ts";
import type { Launch } from "../executor.ts";
import { jobVariablesOf } from "../job-variables.ts";

/** For an environment that names none, such as an unmanaged one. */
const ANY_SUBNET = "subnet-00000000";

const cpuUnitsOf = (milliVcpus: number) => Math.round((milliVcpus * 1024) / 1000);

/** On AWS the containers of an EC2 job share their instance's `localhost`. Here they get one of their own to share. */
export function hasOwnNetwork(job: Job, spec: JobSpec): boolean {
  return job.demand.platform === "FARGATE" || nodeRunBy(job) !== undefined || containersOfWorkload(spec).length > 1;
}

function containersOf(spec: JobSpec) {
  return containersOfWorkload(spec).map((properties, i) => ({
    properties,
    name: containerNameOf(properties, i),
    overridden: spec.overridden[i] ?? { command: false, variables: [] },
  }));
}

/** Holds nothing that a submission commonly overrides, so that many jobs share one definition. */
export function taskDefinitionFor(job: Job, spec: JobSpec): Ecs.RegisterTaskDefinitionRequest {
  const { container, task } = spec;
  const shared = task ?? container;
  const isFargate = job.demand.platform === "FARGATE";
  const containers = containersOf(spec);
  const cpuArchitecture = shared?.runtimePlatform?.cpuArchitecture;
  // ECS needs a memory size for each container, or else for the task.
  const isSizedAsTask = isFargate || containers.some(({ properties }) => sizeOf(properties).memoryMiB === 0);
  const { memoryMiB } = taskSizeOf(job);
  const definition = {
    family: definitionNameOf(job.definitionArn),
    taskRoleArn: task?.taskRoleArn ?? container?.jobRoleArn,
    executionRoleArn: shared?.executionRoleArn,
    volumes: shared?.volumes,
    ephemeralStorage: shared?.ephemeralStorage,
    pidMode: task?.pidMode,
    ipcMode: task?.ipcMode,
    runtimePlatform: cpuArchitecture && { cpuArchitecture },
    memory: isSizedAsTask ? String(memoryMiB) : undefined,
    networkMode: hasOwnNetwork(job, spec) ? "awsvpc" : undefined,
    ...(isFargate && {
      requiresCompatibilities: ["FARGATE"],
      cpu: String(cpuUnitsOf(job.demand.milliVcpus)),
    }),
    containerDefinitions: containers.map(({ properties, name, overridden }) => ({
      ...containerDefinitionFor(job, properties),
      name,
      command: overridden.command ? undefined : properties.command,
      environment: properties.environment?.filter((variable) => !overridden.variables.includes(variable.name ?? "")),
    })),
  };
  // Batch's model has plain strings where ECS's has enums. ECS checks them, and a refusal fails the job.
  return definition as Ecs.RegisterTaskDefinitionRequest;
}

function containerDefinitionFor(job: Job, properties: WorkloadContainer) {
  const { milliVcpus, memoryMiB, gpus } = sizeOf(properties);
  const { image, essential, dependsOn, startTimeout, stopTimeout, user, ulimits, privileged, secrets } = properties;
  const { mountPoints, linuxParameters, readonlyRootFilesystem, repositoryCredentials, firelensConfiguration } =
    properties;
  return {
    ...{ image, essential, dependsOn, startTimeout, stopTimeout, user, ulimits, privileged, secrets },
    ...{ mountPoints, readonlyRootFilesystem, repositoryCredentials, firelensConfiguration },
    cpu: Math.floor((milliVcpus * 1024) / 1000),
    memory: memoryMiB || undefined,
    resourceRequirements: gpus > 0 ? [{ type: "GPU", value: String(gpus) }] : undefined,
    logConfiguration: logConfigurationFor(job, properties.logConfiguration),
    linuxParameters: linuxParameters && {
      ...linuxParameters,
      devices: linuxParameters.devices?.map((device) => ({
        ...device,
        permissions: device.permissions?.map((permission) => permission.toLowerCase()),
      })),
    },
  };
}

function logConfigurationFor(job: Job, given: Batch.LogConfiguration | undefined): Batch.LogConfiguration | undefined {
  const prefix = logStreamPrefixOf(job, given);
  if (prefix === undefined) return given;
  // Batch makes its own group. One that the user names must exist, unless their options say otherwise.
  const isOwnGroup = (given?.options?.["awslogs-group"] || BATCH_LOG_GROUP) === BATCH_LOG_GROUP;
  const options = {
    ...given?.options,
    "awslogs-region": given?.options?.["awslogs-region"] || scopeOfArn(job.queueArn).region,
    ...(isOwnGroup && { "awslogs-group": BATCH_LOG_GROUP, "awslogs-create-group": "true" }),
    "awslogs-stream-prefix": prefix,
  };
  return { ...given, logDriver: "awslogs", options };
}

/** `environment` is needed only for a job that has its own network. */
export function runTaskRequestFor(
  launch: Launch,
  taskDefinition: string,
  environment: ComputeEnvironment | undefined,
): Ecs.RunTaskRequest {
  const { job, placement, spec } = launch;
  const injected = jobVariablesOf(launch);
  const containerOverrides = containersOf(spec).map(({ properties, name, overridden }) => ({
    name,
    command: overridden.command ? properties.command : undefined,
    environment: [
      ...(properties.environment ?? []).filter((variable) => overridden.variables.includes(variable.name ?? "")),
      ...injected,
    ],
  }));
  const tags = Object.entries(spec.propagateTags ? { ...spec.definitionTags, ...spec.tags } : {});
  return {
    cluster: clusterArnOfTask(placement.taskArn),
    taskDefinition,
    clientToken: clientTokenOf(job),
    // For people to read. It may hold neither a colon nor a hash.
    startedBy: `aws-batch/${job.id.replace(":", "_").replace("#", "/")}`,
    overrides: { containerOverrides },
    tags: tags.length > 0 ? tags.map(([key, value]) => ({ key, value })) : undefined,
    enableExecuteCommand: (spec.task ?? spec.container)?.enableExecuteCommand,
    launchType: job.demand.platform === "FARGATE" ? "FARGATE" : "EC2",
    platformVersion: spec.task?.platformVersion || spec.container?.fargatePlatformConfiguration?.platformVersion,
    networkConfiguration: hasOwnNetwork(job, spec) ? networkFor(spec, environment?.computeResources) : undefined,
  };
}

/** An EC2 environment may name more subnets and groups than a task can. */
function networkFor(
  { task, container }: JobSpec,
  resources: Partial<Batch.ComputeResource> = {},
): Ecs.NetworkConfiguration {
  const managed = resources.managedInstancesProvider?.instanceLaunchTemplate.networkConfiguration;
  const { subnets = [], securityGroups } = managed ?? { ...resources, securityGroups: resources.securityGroupIds };
  return {
    awsvpcConfiguration: {
      subnets: subnets.length > 0 ? subnets.slice(0, 16) : [ANY_SUBNET],
      securityGroups: securityGroups?.slice(0, 5),
      assignPublicIp: (task ?? container)?.networkConfiguration?.assignPublicIp,
    },
  };
}
