import { expect } from "vitest";
import { uniqueName } from "./clients.ts";
import { shell, until } from "./jobs.ts";

export const SERVE = "exec sleep 300";

/** Gives what `read` gave once it matched. */
export const eventually = (read, state) =>
  until(async () => {
    const value = await read();
    expect({ value }).toMatchObject({ value: state });
    return value;
  });

/** Registers a definition whose one container runs `script`, and gives its ARN. */
export async function registerScript({ ecs }, script = SERVE, container = {}, definition = {}) {
  const { taskDefinition } = await ecs.registerTaskDefinition({
    family: uniqueName("family"),
    containerDefinitions: [{ name: "main", image: "busybox", memory: 64, command: shell(script), ...container }],
    ...definition,
  });
  return taskDefinition.taskDefinitionArn;
}

/** Creates a service, and gives a handle on it. It keeps working after `slipway` has restarted. */
export async function createService(slipway, request = {}) {
  const { cluster, serviceName: name = uniqueName("service") } = request;
  const isExternal = request.deploymentController?.type === "EXTERNAL";
  const { service: created } = await slipway.ecs.createService({
    serviceName: name,
    desiredCount: 1,
    taskDefinition: request.taskDefinition ?? (isExternal ? undefined : await registerScript(slipway)),
    ...request,
  });
  const read = async () =>
    (await slipway.ecs.describeServices({ cluster, services: [name], include: ["TAGS"] })).services[0];
  const reaches = (state) => eventually(read, state);
  return {
    name,
    created,
    read,
    reaches,
    /** Until its one deployment has completed with this many tasks. */
    settles: (runningCount = created.desiredCount) =>
      reaches({ runningCount, pendingCount: 0, deployments: [{ rolloutState: "COMPLETED" }] }),
    update: async (changes) => (await slipway.ecs.updateService({ cluster, service: name, ...changes })).service,
    delete: () => slipway.ecs.deleteService({ cluster, service: name, force: true }),
    /** Oldest first. */
    events: async () => (await read()).events.map(({ message }) => message).reverse(),
    async tasks(desiredStatus = "RUNNING") {
      const { taskArns } = await slipway.ecs.listTasks({ cluster, serviceName: name, desiredStatus });
      if (taskArns.length === 0) return [];
      return (await slipway.ecs.describeTasks({ cluster, tasks: taskArns, include: ["TAGS"] })).tasks;
    },
  };
}

export const arnsOf = (tasks) => tasks.map(({ taskArn }) => taskArn);
