import type { Ecs } from "@slipway/aws-protocol";
import type { Task, TaskContainer } from "@slipway/ecs-state";

/** All that decides what one container is to be. */
export interface ContainerSource {
  task: Task;
  taskDefinition: Ecs.TaskDefinition;
  container: TaskContainer;
  definition: Ecs.ContainerDefinition;
  override: Ecs.ContainerOverride;
}

export function sourceOf(task: Task, taskDefinition: Ecs.TaskDefinition, container: TaskContainer): ContainerSource {
  const named = ({ name }: { name?: string }) => name === container.name;
  const definition = taskDefinition.containerDefinitions?.find(named) ?? {};
  return {
    task,
    taskDefinition,
    container,
    definition,
    override: task.overrides?.containerOverrides?.find(named) ?? {},
  };
}

export function sourceNamed(task: Task, taskDefinition: Ecs.TaskDefinition, name: string): ContainerSource {
  const container = task.containers.find((each) => each.name === name);
  if (!container) throw new Error(`Task ${task.id} has no container ${name}.`);
  return sourceOf(task, taskDefinition, container);
}

/** The name by which the runtime knows one of a task's containers. */
export function specNameOf({ id, containers }: Task, containerName: string | undefined): string {
  return `${id}-${containers.findIndex(({ name }) => name === containerName)}`;
}
