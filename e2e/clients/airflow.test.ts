import { randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import { admin } from "../cli/support.ts";
import { GROUP, launchTask } from "../ecs/launch-task.ts";
import { refusal } from "../support/clients.ts";
import { createGate, createQueue, endOf, jobReaches, outputOf, shell, until } from "../support/jobs.ts";
import { SERVE } from "../support/services.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();
const OPERATOR = { cluster: "default", launchType: "EC2", startedBy: "airflow" };
const run = (containers, request) => launchTask(slipway, containers, { ...OPERATOR, ...request });

/** Why the operator would fail a stopped task, if it would. */
function complaintAbout({ stopCode, stoppedReason, containers }) {
  if (stopCode === "TaskFailedToStart") return "did not start";
  if (/^Host EC2 \(instance .+\) terminated\./.test(stoppedReason)) return "lost its host";
  const faulty = containers.find(
    ({ lastStatus, exitCode, reason = "" }) => lastStatus === "PENDING" || exitCode !== 0 || /error/i.test(reason),
  );
  return faulty && `${faulty.name} exited with ${faulty.exitCode}`;
}

describe.concurrent("the calls of Airflow's EcsRunTaskOperator", () => {
  it("find EC2 capacity in a new cluster, and an empty list of failures", async () => {
    const { ecs } = slipway;
    await ecs.createCluster({ clusterName: "dags" });
    const containerDefinitions = [{ name: "main", image: "busybox", memory: 64, command: ["false"] }];
    await ecs.registerTaskDefinition({ family: "first", containerDefinitions });
    const overrides = { containerOverrides: [{ name: "main", command: shell("exit 0") }] };
    const answer = await ecs.runTask({ ...OPERATOR, cluster: "dags", taskDefinition: "first", overrides });
    expect(answer).toMatchObject({ failures: [], tasks: [{ launchType: "EC2", startedBy: "airflow" }] });
    await until(async () => {
      const { tasks, failures } = await ecs.describeTasks({ cluster: "dags", tasks: [answer.tasks[0].taskArn] });
      expect([failures, tasks[0].lastStatus, complaintAbout(tasks[0])]).toEqual([[], "STOPPED", undefined]);
    });
  });

  it.each([
    ["an exit code", [{ script: "exit 3" }], "main exited with 3"],
    ["a missing program", [{ command: ["/no/such/program"] }], "did not start"],
    [
      "a sidecar's exit code",
      [
        { script: "true", dependsOn: [{ containerName: "side", condition: "COMPLETE" }] },
        { name: "side", essential: false, script: "exit 4" },
      ],
      "side exited with 4",
    ],
  ])("see a failure in %s", async (_, containers, complaint) => {
    const task = await (await run(containers)).reaches("STOPPED");
    expect(complaintAbout(task)).toBe(complaint);
    expect(task.containers.map(({ lastStatus }) => lastStatus)).toEqual(containers.map(() => "STOPPED"));
  });

  it("see a lost host", async () => {
    const task = await run([{ script: SERVE }]);
    const { taskDefinitionArn } = await task.reaches("RUNNING");
    await admin(slipway, "POST", "faults", { kind: "spot", match: /\/(.+):/.exec(taskDefinitionArn)[1] });
    expect(complaintAbout(await task.reaches("STOPPED"))).toBe("lost its host");
  });

  it("reattach to a task by who started it, until it is killed", async () => {
    const startedBy = randomUUID();
    const task = await run([{ script: SERVE }], { startedBy });
    const list = async () =>
      (await slipway.ecs.listTasks({ cluster: "default", desiredStatus: "RUNNING", startedBy })).taskArns;
    expect(await list()).toEqual([(await task.read()).taskArn]);
    await task.stop("Task killed by the user");
    expect(await list()).toEqual([]);
    await task.reaches({ lastStatus: "STOPPED", stoppedReason: "Task killed by the user" });
  });

  it("follow the log by one token, and take its last line the moment the task stops", async () => {
    const gate = createGate(slipway);
    const task = await run([{ script: `echo first; ${gate.wait}; seq 2000; printf xcom` }]);
    const read = (request) =>
      slipway.logs.getLogEvents({ logGroupName: GROUP, logStreamName: task.logStreamName, ...request });
    expect((await refusal(read({ logStreamName: "p/main/later" }))).name).toBe("ResourceNotFoundException");

    const { nextForwardToken: nextToken } = await until(async () => {
      const page = await read({ startFromHead: true });
      expect(page.events).toMatchObject([{ message: "first" }]);
      return page;
    });
    expect(await read({ startFromHead: true, nextToken })).toMatchObject({ events: [], nextForwardToken: nextToken });

    gate.open();
    await task.reaches("STOPPED");
    expect((await read({ startFromHead: false, limit: 1 })).events).toMatchObject([{ message: "xcom" }]);
    const { events } = await read({ startFromHead: true, nextToken });
    expect([events.length, events[0].message]).toEqual([2001, "1"]);
  });
});

describe.concurrent("the calls of Airflow's BatchOperator", () => {
  it("find the log stream's name on first seeing RUNNING", async () => {
    const gate = createGate(slipway);
    const queue = await createQueue(slipway);
    const id = await queue.submit({ script: `${gate.wait}; echo done`, parameters: {}, tags: {} });
    const { container } = await jobReaches(slipway, id, "RUNNING");
    gate.open();
    expect((await endOf(slipway, id)).status).toBe("SUCCEEDED");
    expect(await outputOf(slipway, container, "/aws/batch/job")).toEqual(["done"]);
  });

  it("find it on a job that has already failed", async () => {
    const job = await endOf(slipway, await (await createQueue(slipway)).submit({ script: "echo why; exit 2" }));
    expect([job.status, await outputOf(slipway, job.container)]).toEqual(["FAILED", ["why"]]);
  });

  it("end a job when its task is killed", async () => {
    const jobId = await (await createQueue(slipway)).submit({ script: SERVE });
    await jobReaches(slipway, jobId, "RUNNING");
    await slipway.batch.terminateJob({ jobId, reason: "Task killed by the user" });
    await jobReaches(slipway, jobId, { status: "FAILED", statusReason: "Task killed by the user" });
  });

  it("create a compute environment with empty tags", async () => {
    const { computeEnvironmentArn } = await slipway.batch.createComputeEnvironment({
      computeEnvironmentName: "from-a-dag",
      type: "MANAGED",
      state: "ENABLED",
      computeResources: { type: "FARGATE", maxvCpus: 10, subnets: ["subnet-1"], securityGroupIds: ["sg-1"] },
      tags: {},
    });
    const described = await slipway.batch.describeComputeEnvironments({ computeEnvironments: [computeEnvironmentArn] });
    expect(described.computeEnvironments).toMatchObject([{ status: "VALID" }]);
  });
});
