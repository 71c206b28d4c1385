import { setTimeout as sleep } from "node:timers/promises";
import { ECS } from "@aws-sdk/client-ecs";
import { IMAGE } from "../demo/job-client.ts";
import { ExplainedError, interrupted } from "../demo/program.ts";
import { startBare } from "./bare-engine.ts";
import { compared, type Measurement, NO_ENGINE, sample, timed } from "./measurement.ts";

const TASKS = 50;
const ROUNDS_PER_SCALE_OUT = 10;
const COMMAND = ["sleep", "600"];
const POLL_MS = 20;
/** Leaves time for a slow pull. */
const WITHIN_MS = 600_000;
/** Slipway removes a container after its task has stopped, and that must not slow the next sample. */
const SETTLE_MS_PER_TASK = 100;

async function until(holds: () => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + WITHIN_MS;
  while (!(await holds())) {
    if (performance.now() > deadline) throw new ExplainedError("A service did not get the tasks that it asked for.");
    await sleep(POLL_MS, undefined, { signal: interrupted });
  }
}

/** A service with no tasks yet. Its first deployment is then complete, so it counts a task as soon as it runs. */
async function createService(endpoint: string, service: string) {
  const ecs = new ECS({ endpoint, region: "us-east-1", credentials: { accessKeyId: "test", secretAccessKey: "test" } });
  const container = {
    name: "main",
    image: IMAGE,
    command: COMMAND,
    memory: 64,
    linuxParameters: { initProcessEnabled: true },
  };
  await ecs.registerTaskDefinition({ family: service, containerDefinitions: [container] });
  await ecs.createService({ serviceName: service, taskDefinition: service, desiredCount: 0 });
  const runningCount = async () => (await ecs.describeServices({ services: [service] })).services?.[0]?.runningCount;
  return {
    ecs,
    async scaleTo(desiredCount: number) {
      await ecs.updateService({ service, desiredCount });
      await until(async () => (await runningCount()) === desiredCount);
    },
    async runningTask() {
      const { taskArns = [] } = await ecs.listTasks({ serviceName: service });
      const { tasks = [] } = taskArns.length > 0 ? await ecs.describeTasks({ tasks: taskArns }) : {};
      return tasks.find(({ lastStatus }) => lastStatus === "RUNNING")?.taskArn;
    },
  };
}

export const taskReplacement: Measurement = async ({ slipway, rounds }) => {
  const { ecs, scaleTo, runningTask } = await createService(slipway.url, "replacement");
  await scaleTo(1);
  const samples = await sample(rounds, async () => {
    await sleep(2 * SETTLE_MS_PER_TASK);
    const task = await runningTask();
    return timed(async () => {
      await ecs.stopTask({ task });
      await until(async () => (await runningTask()) !== undefined);
    });
  });
  await scaleTo(0);
  return [
    { name: `StopTask to its replacement RUNNING (${slipway.runtime.name})`, unit: "ms", samples, target: 1_000 },
  ];
};

/** Slipway and the bare engine take turns, so that a change in the machine's load meets both alike. */
export const scaleOut: Measurement = async ({ slipway, rounds }) => {
  const name = `A service's ${TASKS} tasks to RUNNING`;
  if (slipway.runtime.name !== "docker") return [{ name, notRun: NO_ENGINE }];
  const { scaleTo } = await createService(slipway.url, "scale-out");
  const pairs = await sample(Math.ceil(rounds / ROUNDS_PER_SCALE_OUT), async () => {
    const ours = await timed(() => scaleTo(TASKS));
    await scaleTo(0);
    await sleep(TASKS * SETTLE_MS_PER_TASK);
    return { ours, baseline: await startBare(TASKS, COMMAND) };
  });
  return compared(pairs, { name, baseline: "the bare engine", unit: "ms", target: 1.3 });
};
