import { type Batch, batchErrors } from "@slipway/aws-protocol";
import { containerNameOf } from "@slipway/batch-state";
import { allDistinct, checkAtLeast, checkOneOf, demand } from "../resources/input-checks.ts";
import { LEAST_MEMORY_MIB, sizeOf } from "../resources/size.ts";

type Task = Pick<Batch.EcsTaskProperties, "executionRoleArn" | "platformVersion" | "runtimePlatform">;
type Container = Batch.ContainerProperties & Pick<Batch.TaskContainerProperties, "name">;

const CONTAINER_NAME = /^[\w-]{1,255}$/;
const FARGATE_PLATFORMS = ["LATEST", "1.4.0", "1.3.0"];

/** ECS's rules that a definition can break and still be registered. A job would learn of them only at its launch. */
export function checkLaunchable(task: Task, containers: Container[]): void {
  const system = task.runtimePlatform?.operatingSystemFamily || "LINUX";
  if (system !== "LINUX") throw batchErrors.client(`Slipway does not support the operating system ${system}.`);
  checkOneOf("platformVersion", task.platformVersion || undefined, FARGATE_PLATFORMS);

  const names = containers.map(containerNameOf);
  demand(
    names.every((name) => CONTAINER_NAME.test(name)),
    "A container's name must be 1 to 255 letters, numbers, hyphens and underscores.",
  );
  demand(allDistinct(names), `Container names must be unique, those given to unnamed ones too: ${names.join(", ")}.`);
  for (const container of containers) {
    checkAtLeast("A container's memory in MiB", sizeOf(container).memoryMiB || undefined, LEAST_MEMORY_MIB);
    checkVariables(task, container);
  }
}

function checkVariables({ executionRoleArn }: Task, { environment = [], secrets = [] }: Container): void {
  const names = [...environment, ...secrets].map(({ name = "" }) => name);
  demand(
    names.every((name) => name.trim()),
    "Environment variable name cannot be blank.",
  );
  demand(allDistinct(names), "A secret cannot share its name with another secret or an environment variable.");
  demand(executionRoleArn || secrets.length === 0, "executionRoleArn is required for a job with secrets.");
}
