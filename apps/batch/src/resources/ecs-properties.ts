import type { Batch } from "@slipway/aws-protocol";
import { checkContainerCount, checkTask, normalizeContainer } from "./container-properties.ts";
import { allDistinct, checkAtLeast, checkNotSet, checkOneOf, checkRange, demand } from "./input-checks.ts";
import type { Platform } from "./platform.ts";

const isEssential = (container: Batch.TaskContainerProperties) => container.essential ?? true;

export function checkEcsProperties({ taskProperties }: Batch.EcsProperties, platform: Platform): void {
  const [task, ...others] = taskProperties;
  demand(task && others.length === 0, "taskProperties must have exactly one entry.");
  const { containers, platformVersion, ipcMode, pidMode, networkMode } = task;
  checkContainerCount(containers);
  demand(containers.some(isEssential), "At least one container must be set as essential");
  demand(allDistinct(containers.flatMap(({ name }) => name ?? [])), "Container names must be unique.");
  checkTask(task, containers, platform);
  checkDependencies(containers);
  checkOneOf("ipcMode", ipcMode, ["host", "task", "none"]);
  checkOneOf("pidMode", pidMode, platform === "FARGATE" ? ["task"] : ["host", "task"]);
  if (platform === "FARGATE") checkNotSet({ ipcMode, networkMode }, "Fargate");
  else checkNotSet({ platformVersion, networkMode: platform === "EC2" && networkMode }, platform);
  checkOneOf("networkMode", networkMode || undefined, ["host"]);

  for (const { startTimeout, stopTimeout } of containers) {
    for (const [name, seconds] of Object.entries({ startTimeout, stopTimeout })) {
      if (platform !== "FARGATE") checkAtLeast(name, seconds, 2);
      else checkRange(name, seconds, 2, 120);
    }
  }
}

function checkDependencies(containers: Batch.TaskContainerProperties[]): void {
  for (const { containerName = "", condition = "" } of containers.flatMap(({ dependsOn = [] }) => dependsOn)) {
    const target = containers.find(({ name }) => name === containerName);
    demand(target, `containerName ${containerName} must reference a defined container.`);
    checkOneOf("A dependency's condition", condition, ["START", "COMPLETE", "SUCCESS"]);
    demand(
      condition === "START" || !isEssential(target),
      `The condition ${condition} cannot be set on the essential container ${containerName}.`,
    );
  }

  let waiting = containers;
  while (waiting.length > 0) {
    const names = waiting.map(({ name }) => name);
    const blocked = waiting.filter(({ dependsOn = [] }) => dependsOn.some((on) => names.includes(on.containerName)));
    demand(blocked.length < waiting.length, "Container dependencies cannot form a cycle.");
    waiting = blocked;
  }
}

export function normalizeEcsProperties(
  { taskProperties }: Batch.EcsProperties,
  platform: Platform,
): Batch.EcsProperties {
  return {
    taskProperties: taskProperties.map((task) => ({
      volumes: [],
      ...(platform === "FARGATE" && { platformVersion: "LATEST" }),
      ...task,
      containers: task.containers.map((container) => ({
        essential: true,
        dependsOn: [],
        ...normalizeContainer(container),
      })),
    })),
  };
}
