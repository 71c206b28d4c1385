import { randomBytes } from "node:crypto";
import { beforeAll, describe, expect, it } from "vitest";
import { send } from "../host/http.ts";
import { refusal } from "../support/clients.ts";
import { createQueue, endOf, jobReaches, outputOf, until } from "../support/jobs.ts";
import { launch } from "../support/process.ts";
import { useSlipway } from "../support/slipway.ts";
import { execArguments, execIn, idleTask } from "../support/tasks-inside.ts";

const slipway = useSlipway();
let queue;
let task;
let uri;

beforeAll(async () => {
  const tags = [{ key: "__proto__", value: "kept" }];
  const request = { names: ["app", "side"], tags, enableExecuteCommand: true, definition: { cpu: "512" } };
  [queue, task] = await Promise.all([createQueue(slipway), idleTask(slipway, request)]);
  uri = (await inSide("printf %s $ECS_CONTAINER_METADATA_URI_V4")).stdout;
});

const inSide = (script) => execIn(slipway, task.taskArn, script, ["--container", "side"]);
const read = async (path) => (await fetch(uri + path)).json();

describe.concurrent("a container", () => {
  it("is told Slipway's real port, unless the user says otherwise", async () => {
    const containerOverrides = { environment: [{ name: "AWS_ENDPOINT_URL", value: "http://127.0.0.1:1" }] };
    const printed = async (submission) => {
      const id = await queue.submit({ script: "echo $AWS_ENDPOINT_URL", ...submission });
      return outputOf(slipway, (await endOf(slipway, id)).container);
    };
    expect(await Promise.all([printed(), printed({ containerOverrides })])).toEqual([
      [slipway.url],
      ["http://127.0.0.1:1"],
    ]);
  });

  it("reads its own metadata and its task's", async () => {
    const [, side] = task.containers;
    expect(await read("")).toMatchObject({
      Name: "side",
      DockerId: side.runtimeId,
      ContainerARN: side.containerArn,
      KnownStatus: "RUNNING",
      Limits: { Memory: 64 },
      Labels: { "com.amazonaws.ecs.task-arn": task.taskArn },
    });
    const expected = {
      Cluster: "default",
      TaskARN: task.taskArn,
      Family: task.family,
      Revision: "1",
      Limits: { CPU: 0.5 },
    };
    expect(await read("/task")).toMatchObject({ ...expected, Containers: [{ Name: "app" }, { Name: "side" }] });
    expect(await (await fetch(`${uri.replace("/v4/", "/v3/")}/task`)).json()).toMatchObject(expected);
    expect(Object.entries((await read("/taskWithTags")).TaskTags)).toEqual([["__proto__", "kept"]]);
  });

  it("protects its task from scale-in, if that is a service's", async () => {
    const put = async (agentUri, body) =>
      (await fetch(`${agentUri}/task-protection/v1/state`, { method: "PUT", body: JSON.stringify(body) })).json();
    await slipway.ecs.createService({ serviceName: "guarded", taskDefinition: task.family, desiredCount: 1 });
    const { taskArn, stdout: agentUri } = await until(async () => {
      const [taskArn] = (await slipway.ecs.listTasks({ serviceName: "guarded" })).taskArns;
      const outcome = await execIn(slipway, taskArn, "printf %s $ECS_AGENT_URI", ["--container", "app"]);
      expect(outcome.code).toBe(0);
      return { taskArn, ...outcome };
    });
    const state = await put(agentUri, { ProtectionEnabled: true, ExpiresInMinutes: 5 });
    expect(state.protection).toMatchObject({ ProtectionEnabled: true, TaskArn: taskArn });
    expect(await (await fetch(`${agentUri}/task-protection/v1/state`)).json()).toEqual(state);
    expect(
      (await slipway.ecs.getTaskProtection({ cluster: "default", tasks: [taskArn] })).protectedTasks,
    ).toMatchObject([{ expirationDate: new Date(state.protection.ExpirationDate) }]);
    expect(await put(agentUri, { ProtectionEnabled: "yes" })).toMatchObject({ __type: "ValidationException" });
    expect(await put(uri.replace("/v4/", "/api/"), { ProtectionEnabled: true })).toMatchObject({
      failure: { Reason: "TASK_NOT_VALID" },
    });
  });

  it("gets no made-up statistics from the process runtime, and nothing for a wrong id", async () => {
    expect(await read("/stats")).toMatchObject({ message: "The process runtime has no statistics." });
    expect((await fetch(`${uri}9/task`)).status).toBe(404);
  });
});

describe.concurrent("slipway exec", () => {
  it("keeps the two outputs apart, and passes on the exit code", async () => {
    expect(await inSide("echo é; echo err >&2; exit 7")).toMatchObject({ code: 7, stdout: "é\n", stderr: "err\n" });
  });

  it("pipes megabytes both ways into a job that is given by name", async () => {
    const jobId = await queue.submit({ jobName: "by-name", script: "sleep 300" });
    await jobReaches(slipway, jobId, "RUNNING");
    const input = randomBytes(3_000_000).toString("hex");
    const running = launch(execArguments(slipway, "by-name", "cat"), { stdio: "pipe" });
    running.stdin.end(input);
    const { code, stdout } = await running.exited;
    expect([code, stdout === input]).toEqual([0, true]);
  });

  it.each([
    [[], "you must specify a container name: app, side"],
    [["--container", "other"], "does not exist in the task"],
    [["--region", "eu-west-1"], "in this account and region"],
  ])("refuses %j", async (flags, message) => {
    const outcome = await execIn(slipway, task.taskArn, "true", flags);
    expect(outcome).toMatchObject({ code: 125, stderr: expect.stringContaining(message) });
  });

  it.each([{ origin: "http://localhost:3000" }, { host: "foreign.test" }])("is closed to %j", async (extra) => {
    const headers = { connection: "Upgrade", upgrade: "websocket", ...extra };
    const request = { method: "GET", path: "/_slipway/ecs-runtime/exec", headers };
    expect(await send(slipway.url, request)).toMatchObject({ status: 403 });
  });
});

describe.concurrent("ExecuteCommand", () => {
  const execute = (request) =>
    slipway.ecs.executeCommand({ task: task.taskArn, container: "app", command: "sh", interactive: true, ...request });

  it("opens a session at the address that was called", async () => {
    expect(task.containers[0].managedAgents).toEqual([{ name: "ExecuteCommandAgent", lastStatus: "RUNNING" }]);
    const { session, containerName } = await execute();
    expect([containerName, new URL(session.streamUrl).host]).toEqual(["app", new URL(slipway.url).host]);
  });

  it.each([
    [{ interactive: false }, "Interactive is the only mode"],
    [{ command: "echo 'open" }, "close all its quotes"],
    [{ task: "0".repeat(32) }, "not found"],
  ])("refuses %j", async (request, message) => {
    const expected = { name: "InvalidParameterException", message: expect.stringContaining(message) };
    expect(await refusal(execute(request))).toMatchObject(expected);
  });

  it("needs a task that was run with it enabled", async () => {
    await using plain = await idleTask(slipway);
    expect((await refusal(execute({ task: plain.taskArn }))).message).toContain("was not enabled");
  });
});
