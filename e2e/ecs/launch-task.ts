import { expect } from "vitest";
import { uniqueName } from "../support/clients.ts";
import { outputOf, shell, until } from "../support/jobs.ts";

export const GROUP = "/tasks";

/** For `launchTask`: what a task needs to run in `awsvpc` mode. */
export const AWSVPC = {
  definition: { networkMode: "awsvpc" },
  networkConfiguration: { awsvpcConfiguration: { subnets: ["subnet-1"] } },
};

export const after = (containerName, condition) => ({ dependsOn: [{ containerName, condition }] });

/** Registers a definition of these containers. Each has a `script`, and logs to `GROUP`. Gives its family. */
export async function defineTask({ ecs }, containers, definition = {}) {
  const options = {
    "awslogs-group": GROUP,
    "awslogs-region": "us-east-1",
    "awslogs-stream-prefix": "p",
    "awslogs-create-group": "true",
  };
  const containerDefinitions = containers.map(({ script, logOptions, ...container }) => ({
    ...{ name: "main", image: "busybox", memory: 64, command: script && shell(script) },
    logConfiguration: { logDriver: "awslogs", options: { ...options, ...logOptions } },
    ...container,
  }));
  const family = uniqueName("family");
  await ecs.registerTaskDefinition({ family, containerDefinitions, ...definition });
  return family;
}

export async function launchTask(slipway, containers, { definition, ...request } = {}) {
  const taskDefinition = await defineTask(slipway, containers, definition);
  return followTask(slipway, (await slipway.ecs.runTask({ taskDefinition, ...request })).tasks[0].taskArn);
}

export function followTask(slipway, taskArn) {
  const id = taskArn.split("/").at(-1);
  const read = async () => (await slipway.ecs.describeTasks({ tasks: [taskArn] })).tasks[0];
  const output = (name = "main") => outputOf(slipway, { logStreamName: `p/${name}/${id}` }, GROUP);
  /** Waits until the task matches `expected`, a status or some fields, and gives it as it was then. */
  const reaches = (expected) =>
    until(async () => {
      const task = await read();
      expect(task).toMatchObject(typeof expected === "string" ? { lastStatus: expected } : expected);
      return task;
    });
  return {
    id,
    logStreamName: `p/main/${id}`,
    read,
    output,
    reaches,
    finalOutput: (name) => reaches("STOPPED").then(() => output(name)),
    stop: (reason) => slipway.ecs.stopTask({ task: taskArn, reason }),
  };
}
