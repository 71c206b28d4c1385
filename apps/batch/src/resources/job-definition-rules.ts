// What RegisterJobDefinition alone refuses, so a stored definition is never held to it. The checks that a submission
// repeats after its overrides are in container-properties.ts.
import {
  AWSLOGS_OPTIONS_RULE,
  type Batch,
  firstObjection,
  forEachOf,
  type Rule,
  VOLUME_RULES,
} from "@slipway/aws-protocol";
import { allDistinct, isSet, notApplicable } from "./input-checks.ts";
import { type Platform, platformOf } from "./platform.ts";
import { sizeOf, totalSizeOf } from "./size.ts";

type Request = Batch.RegisterJobDefinitionRequest;

/** `containerProperties` and `ecsProperties` in one form. */
interface Task extends Omit<Batch.EcsTaskProperties, "containers"> {
  platform: Platform;
  containers: Batch.ContainerProperties[];
}

const WINDOWS = /^WINDOWS_SERVER_20\d\d_(CORE|FULL)$/;

const workloadsOf = (request: Request): Omit<Batch.NodeRangeProperty, "targetNodes">[] => [
  { ...request, container: request.containerProperties },
  ...(request.nodeProperties?.nodeRangeProperties ?? []),
];

function tasksOf(request: Request): Task[] {
  const tasks = workloadsOf(request).flatMap<Omit<Task, "platform">>(({ container, ecsProperties }) =>
    container
      ? {
          ...container,
          ...container.fargatePlatformConfiguration,
          taskRoleArn: container.jobRoleArn,
          containers: [container],
        }
      : (ecsProperties?.taskProperties ?? []),
  );
  return tasks.map((task) => ({ ...task, platform: platformOf(request) }));
}

const CONTAINER_RULES: Rule<Batch.ContainerProperties>[] = [
  {
    evidence: "cdk-preflight jd-legacy-and-resource-requirements",
    refuses({ vcpus, memory, resourceRequirements }) {
      const required = sizeOf({ resourceRequirements });
      const both = "Cannot use both ECS containerProperties";
      return (
        (vcpus && required.milliVcpus && `${both} vcpus and resourceRequirement VCPU.`) ||
        (memory && required.memoryMiB && `${both} memory and resourceRequirement MEMORY.`)
      );
    },
  },
  {
    evidence: "cdk-preflight jd-max-swap-requires-swappiness",
    refuses: ({ linuxParameters }) =>
      linuxParameters?.maxSwap &&
      linuxParameters.swappiness === undefined &&
      "When container specified swap memory, swappiness value is required.",
  },
  AWSLOGS_OPTIONS_RULE,
];

const TASK_RULES: Rule<Task>[] = [
  ...forEachOf(({ containers }: Task) => containers, CONTAINER_RULES),
  ...forEachOf(({ volumes }: Task) => volumes, VOLUME_RULES),
  {
    evidence: "cdk-preflight jd-secrets-requires-execution-role, jd-secret-options-requires-execution-role",
    refuses: ({ executionRoleArn, containers }) =>
      !executionRoleArn &&
      containers.some(({ secrets, logConfiguration }) => isSet(secrets) || isSet(logConfiguration?.secretOptions)) &&
      "executionRoleArn cannot be empty when using secrets or secretOptions",
  },
  {
    evidence: "cdk-preflight jd-s3files-requires-job-role",
    refuses: ({ taskRoleArn, volumes }) =>
      !taskRoleArn &&
      volumes?.some(({ s3filesVolumeConfiguration }) => s3filesVolumeConfiguration) &&
      "A jobRoleArn/taskRoleArn is required when using s3filesVolumeConfiguration.",
  },
  {
    evidence: "API reference; cdk-preflight jd-fargate-ulimits",
    refuses: ({ platform, containers }) =>
      platform === "FARGATE" && firstObjection(containers, ({ ulimits }) => notApplicable({ ulimits }, "Fargate")),
  },
  {
    evidence: "cdk-preflight jd-fargate-efs-platform-version",
    refuses: ({ platformVersion = "", volumes }) =>
      /^1\.[0-3]\./.test(platformVersion) &&
      volumes?.some(({ efsVolumeConfiguration }) => efsVolumeConfiguration) &&
      `EFS is supported for Fargate platform versions 1.4.0 or later, provided ${platformVersion}`,
  },
  {
    evidence: "cdk-preflight jd-runtime-platform-os-family-value, jd-mi-os-family-linux",
    refuses: ({ platform, runtimePlatform: { operatingSystemFamily: system } = {} }) =>
      system &&
      system !== "LINUX" &&
      (platform === "MANAGED_INSTANCES" || !WINDOWS.test(system)) &&
      `runtimePlatform for ${platform} does not support the operatingSystemFamily ${system}.`,
  },
  {
    evidence: "cdk-preflight jd-runtime-platform-windows-x86, jd-runtime-platform-windows-vcpu-min",
    refuses: ({ runtimePlatform: { operatingSystemFamily = "", cpuArchitecture } = {}, containers }) =>
      WINDOWS.test(operatingSystemFamily) &&
      ((cpuArchitecture === "ARM64" && "Windows supported only by X86_64 cpuArchitecture") ||
        (totalSizeOf(containers).milliVcpus < 1000 && "vCPU must be at least 1 for Windows Job definition.")),
  },
];

export const JOB_DEFINITION_RULES: Rule<Request>[] = [
  {
    evidence: "cdk-preflight jd-runtime-platform-ec2-only",
    refuses: (request) =>
      platformOf(request) === "EC2" &&
      notApplicable({ runtimePlatform: request.containerProperties?.runtimePlatform }, "EC2"),
  },
  {
    evidence: "cdk-preflight jd-node-instance-types-ecs-only",
    refuses: ({ nodeProperties }) =>
      nodeProperties?.nodeRangeProperties.some(({ instanceTypes, container }) => container && isSet(instanceTypes)) &&
      "Using instanceTypes with nodeRangeProperty is only allowed for ecsProperties jobs.",
  },
  {
    evidence: "cdk-preflight jd-consumable-resource-duplicate",
    refuses: (request) =>
      workloadsOf(request).some(
        ({ consumableResourceProperties: { consumableResourceList = [] } = {} }) =>
          !allDistinct(consumableResourceList.map(({ consumableResource }) => consumableResource)),
      ) && "Cannot have duplicate consumableResource in consumableResourceProperties",
  },
  ...forEachOf(tasksOf, TASK_RULES),
];
