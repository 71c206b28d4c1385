import { beforeAll, describe, expect, it } from "vitest";
import { refusal, uniqueName } from "../support/clients.ts";
import { arnsOf } from "../support/services.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();
const PREFIX = "arn:aws:ecs:us-east-1:000000000000";
const vpc = (fields = {}) => ({ networkConfiguration: { awsvpcConfiguration: { subnets: ["subnet-1"], ...fields } } });
const ON_FARGATE = { taskDefinition: "fargate", launchType: "FARGATE", ...vpc() };
const override = (fields) => ({ overrides: { containerOverrides: [{ name: "main", ...fields }] } });

function register(family, command, fields = {}) {
  const containerDefinitions = [{ name: "main", image: "busybox", memory: 64, command }];
  return slipway.ecs.registerTaskDefinition({ family, containerDefinitions, ...fields });
}

async function aCluster(fields = {}) {
  return (await slipway.ecs.createCluster({ clusterName: uniqueName("cluster"), ...fields })).cluster.clusterName;
}

const run = async (request) => (await slipway.ecs.runTask({ taskDefinition: "quick", ...request })).tasks;

beforeAll(async () => {
  await register("quick", ["true"]);
  await register("sleeper", ["sleep", "300"]);
  await register("fargate", ["true"], { networkMode: "awsvpc", cpu: "256", memory: "512" });
  await register("windows", ["true"], { runtimePlatform: { operatingSystemFamily: "WINDOWS_SERVER_2022_CORE" } });
  await register("retired", ["true"]);
  await slipway.ecs.deregisterTaskDefinition({ taskDefinition: "retired:1" });
});

describe("RunTask", () => {
  it("answers at once with a pending EC2 task", async () => {
    const { tasks, failures } = await slipway.ecs.runTask({ taskDefinition: "quick", startedBy: "me" });
    const [{ taskArn }] = tasks;
    expect(failures).toEqual([]);
    expect(taskArn).toMatch(new RegExp(`^${PREFIX}:task/default/[0-9a-f]{32}$`));
    expect(tasks).toEqual([
      {
        taskArn,
        availabilityZone: "us-east-1a",
        clusterArn: `${PREFIX}:cluster/default`,
        taskDefinitionArn: `${PREFIX}:task-definition/quick:1`,
        containerInstanceArn: expect.stringContaining(":container-instance/default/"),
        launchType: "EC2",
        group: "family:quick",
        startedBy: "me",
        version: 1,
        lastStatus: "PENDING",
        desiredStatus: "RUNNING",
        healthStatus: "UNKNOWN",
        cpu: "0",
        memory: "64",
        createdAt: expect.any(Date),
        enableExecuteCommand: false,
        attachments: [],
        attributes: [{ name: "ecs.cpu-architecture", value: expect.any(String) }],
        tags: [],
        overrides: { containerOverrides: [{ name: "main" }], inferenceAcceleratorOverrides: [] },
        containers: [
          {
            containerArn: expect.stringMatching(`^${PREFIX}:container/default/${taskArn.slice(-32)}/[0-9a-f-]{36}$`),
            taskArn,
            name: "main",
            image: "busybox",
            lastStatus: "PENDING",
            healthStatus: "UNKNOWN",
            cpu: "0",
            memory: "64",
            networkBindings: [],
            networkInterfaces: [],
          },
        ],
      },
    ]);
  });

  it("applies overrides to a Fargate task's sizes and gives them back as sent", async () => {
    const containerOverrides = [{ name: "main", cpu: 512, memory: 1024, environment: [{ name: "A", value: "1" }] }];
    const overrides = { cpu: "1 vCPU", memory: "2048", containerOverrides };
    const [task] = await run({ ...ON_FARGATE, overrides });
    expect(task).toMatchObject({
      lastStatus: "PROVISIONING",
      platformVersion: "1.4.0",
      platformFamily: "Linux",
      ephemeralStorage: { sizeInGiB: 20 },
      cpu: "1024",
      memory: "2048",
      overrides,
      containers: [{ cpu: "512", memory: "1024" }],
    });
    expect(task.containerInstanceArn).toBeUndefined();
  });

  it("keeps the definition's sizes when their overrides are empty text", async () => {
    expect(await run({ ...ON_FARGATE, overrides: { cpu: "", memory: "" } })).toMatchObject([
      { cpu: "256", memory: "512" },
    ]);
  });

  it("spreads tasks by the cluster's default strategy, unless a launch type is given", async () => {
    const cluster = await aCluster({
      capacityProviders: ["FARGATE", "FARGATE_SPOT"],
      defaultCapacityProviderStrategy: [
        { capacityProvider: "FARGATE", base: 1 },
        { capacityProvider: "FARGATE_SPOT", weight: 1 },
      ],
    });
    expect(await run({ cluster, taskDefinition: "fargate", count: 3, ...vpc() })).toMatchObject(
      ["FARGATE", "FARGATE_SPOT", "FARGATE_SPOT"].map((capacityProviderName) => ({
        launchType: "FARGATE",
        capacityProviderName,
      })),
    );
    expect((await run({ cluster, launchType: "EC2" }))[0].capacityProviderName).toBeUndefined();
  });

  it("takes overrides of exactly 8192 characters, and no more", async () => {
    const padded = (length) => override({ command: ["true", "x".repeat(length)] });
    const room = 8192 - JSON.stringify(padded(0).overrides).length;
    expect(await run(padded(room))).toHaveLength(1);
    expect((await refusal(run(padded(room + 1)))).message).toBe("Container Overrides length must be at most 8192");
  });

  const INVALID = "InvalidParameterException";
  const strategy = (...names) => ({
    capacityProviderStrategy: names.map((capacityProvider) => ({ capacityProvider })),
  });
  it.each([
    ["ClusterNotFoundException", "Cluster not found.", { cluster: "unknown" }],
    ["ClientException", "TaskDefinition not found.", { taskDefinition: "unknown" }],
    [INVALID, "TaskDefinition is inactive", { taskDefinition: "retired:1" }],
    [INVALID, "count must be between 1 and 10", { count: 11 }],
    [INVALID, "count must be between 1 and 10", { count: 0 }],
    [INVALID, "clientToken can have at most 64", { clientToken: "t".repeat(65) }],
    [INVALID, "startedBy can have at most 128", { startedBy: "s".repeat(129) }],
    [INVALID, "propagateTags cannot be SERVICE", { propagateTags: "SERVICE" }],
    [
      INVALID,
      "Override for container named other is not a container in the TaskDefinition.",
      override({ name: "other" }),
    ],
    [INVALID, "'memory' must be greater than or equal to 4", override({ memory: 1 })],
    [
      INVALID,
      "Network Configuration must be provided when networkMode 'awsvpc' is specified.",
      { taskDefinition: "fargate" },
    ],
    [INVALID, "Network Configuration is not valid for the given networkMode", vpc()],
    [INVALID, "subnets can not be empty.", { ...ON_FARGATE, ...vpc({ subnets: [] }) }],
    [INVALID, "securityGroups can have at most 5", { ...ON_FARGATE, ...vpc({ securityGroups: [..."abcdef"] }) }],
    [INVALID, "Task definition does not support launch_type FARGATE.", { launchType: "FARGATE" }],
    [INVALID, "No Container Instances were found in your cluster.", { launchType: "EXTERNAL" }],
    [INVALID, "No Fargate configuration exists", { ...ON_FARGATE, overrides: { cpu: "4096" } }],
    [INVALID, "greater than for the task", { ...ON_FARGATE, ...override({ memory: 1024 }) }],
    [
      INVALID,
      "Placement constraints are not supported",
      { ...ON_FARGATE, placementConstraints: [{ type: "distinctInstance" }] },
    ],
    [INVALID, "platform version must be null", { platformVersion: "LATEST" }],
    [INVALID, "both a launch type and capacity provider strategy", { ...ON_FARGATE, ...strategy("FARGATE") }],
    [INVALID, "not associated with the cluster: 'mine'", strategy("mine")],
    [INVALID, "weight value greater than zero", strategy("FARGATE", "FARGATE_SPOT")],
    ["PlatformUnknownException", "does not exist", { ...ON_FARGATE, platformVersion: "9.9.9" }],
    ["UnsupportedFeatureException", "volumeConfigurations", { volumeConfigurations: [{ name: "data" }] }],
    ["UnsupportedFeatureException", "Windows", { taskDefinition: "windows" }],
  ])("refuses with %s “%s” and starts nothing", async (name, message, request) => {
    const cluster = await aCluster();
    expect(await refusal(run({ cluster, ...request }))).toEqual({
      name,
      message: expect.stringContaining(message),
      status: 400,
    });
    for (const desiredStatus of ["RUNNING", "STOPPED"]) {
      expect((await slipway.ecs.listTasks({ cluster, desiredStatus })).taskArns).toEqual([]);
    }
  });
});

describe("repeating RunTask", () => {
  it("starts one set of tasks for a token, even for concurrent calls or a retired definition", async () => {
    await register("once", ["true"]);
    const request = { cluster: await aCluster(), taskDefinition: "once", clientToken: "token", count: 2 };
    const answers = await Promise.all(Array.from({ length: 8 }, () => run(request)));
    await slipway.ecs.deregisterTaskDefinition({ taskDefinition: "once:1" });
    answers.push(await run({ ...request, cluster: answers[0][0].clusterArn }));
    const containerArns = answers.flat().map(({ containers }) => containers[0].containerArn);
    expect(containerArns).toHaveLength(18);
    expect(new Set(containerArns).size).toBe(2);
  });

  it("names all of the token's tasks when the request has changed", async () => {
    const request = { cluster: await aCluster(), clientToken: "token" };
    const resourceIds = arnsOf(await run({ ...request, count: 2 }));
    await expect(run({ ...request, count: 1 })).rejects.toMatchObject({ name: "ConflictException", resourceIds });
    expect(await run({ ...request, cluster: await aCluster() })).toHaveLength(1);
  });

  it("without a token, takes only a retry of the same call for a repeat", async () => {
    // The SDK always adds a token, so these calls are made without it.
    const post = async (body, headers) => {
      const response = await fetch(slipway.url, {
        method: "POST",
        headers: { "x-amz-target": "AmazonEC2ContainerServiceV20141113.RunTask", ...headers },
        body: JSON.stringify(body),
      });
      return (await response.json()).tasks[0].taskArn;
    };
    const retry = { "amz-sdk-invocation-id": "call-1" };
    const body = { taskDefinition: "quick", group: "g" };
    const first = await post(body, retry);
    expect(await post({ group: "g", taskDefinition: "quick" }, retry)).toBe(first);
    const others = [await post({ ...body, group: "h" }, retry), await post(body), await post(body)];
    expect(new Set([first, ...others]).size).toBe(4);
  });
});

describe("DescribeTasks", () => {
  it("takes an id or either form of ARN, and reports the rest as missing", async () => {
    const cluster = await aCluster();
    const [{ taskArn }] = await run({ cluster });
    const [elsewhere] = arnsOf(await run({}));
    const id = taskArn.slice(-32);
    for (const reference of [id, taskArn, `${PREFIX}:task/${id}`]) {
      const { tasks, failures } = await slipway.ecs.describeTasks({ cluster, tasks: [reference] });
      expect([arnsOf(tasks), failures]).toEqual([[taskArn], []]);
    }
    const foreign = taskArn.replace("us-east-1", "eu-west-1");
    const answer = await slipway.ecs.describeTasks({ cluster, tasks: [elsewhere.slice(-32), foreign] });
    expect(answer.tasks).toEqual([]);
    expect(answer.failures).toEqual(
      [taskArn.replace(id, elsewhere.slice(-32)), foreign].map((arn) => ({ arn, reason: "MISSING" })),
    );
    expect(await refusal(slipway.ecs.describeTasks({ cluster, tasks: [elsewhere] }))).toMatchObject({
      name: "InvalidParameterException",
      message: `Invalid identifier: Identifier is for cluster default. Your cluster is ${cluster}`,
    });
  });

  it("takes from 1 to 100 tasks", async () => {
    const describeMany = (length) =>
      slipway.ecs.describeTasks({ tasks: Array.from({ length }, (_, i) => `${i}`.padStart(32, "0")) });
    expect((await refusal(describeMany(0))).message).toBe("Tasks cannot be empty.");
    expect((await describeMany(100)).failures).toHaveLength(100);
    expect((await refusal(describeMany(101))).name).toBe("InvalidParameterException");
  });
});

describe("StopTask", () => {
  it("records the stop at once, keeps the first reason, and moves the task between listings", async () => {
    const cluster = await aCluster();
    const [{ taskArn }] = await run({ cluster, taskDefinition: "sleeper" });
    const { task } = await slipway.ecs.stopTask({ cluster, task: taskArn, reason: "deploy" });
    const stop = { desiredStatus: "STOPPED", stopCode: "UserInitiated", stoppedReason: "deploy" };
    expect(task).toMatchObject({ ...stop, stoppingAt: expect.any(Date) });
    expect((await slipway.ecs.stopTask({ cluster, task: taskArn.slice(-32) })).task).toMatchObject(stop);
    expect((await slipway.ecs.listTasks({ cluster })).taskArns).toEqual([]);
    expect((await slipway.ecs.listTasks({ cluster, desiredStatus: "STOPPED" })).taskArns).toEqual([taskArn]);
  });

  it("does not find another cluster's task", async () => {
    const task = (await run({}))[0].taskArn.slice(-32);
    expect(await refusal(slipway.ecs.stopTask({ cluster: await aCluster(), task }))).toEqual({
      name: "InvalidParameterException",
      message: "The referenced task was not found.",
      status: 400,
    });
  });
});

describe("ListTasks", () => {
  it("filters, and pages in the order of acceptance", async () => {
    await register("sleeper-2", ["sleep", "300"]);
    const cluster = await aCluster();
    const mine = arnsOf(await run({ cluster, taskDefinition: "sleeper", count: 3, startedBy: "me" }));
    const [other] = await run({ cluster, taskDefinition: "sleeper-2" });
    const list = async (request) => (await slipway.ecs.listTasks({ cluster, ...request })).taskArns;
    expect(await list({ family: "sleeper" })).toEqual(mine);
    expect(await list({ startedBy: "me", desiredStatus: "RUNNING" })).toEqual(mine);
    expect(await list({ containerInstance: other.containerInstanceArn })).toEqual([...mine, other.taskArn]);
    expect(await list({ launchType: "FARGATE" })).toEqual([]);
    expect(await list({ desiredStatus: "PENDING" })).toEqual([]);

    const { taskArns, nextToken } = await slipway.ecs.listTasks({ cluster, maxResults: 3 });
    expect([taskArns, await list({ nextToken })]).toEqual([mine, [other.taskArn]]);
    expect((await refusal(list({ nextToken, family: "sleeper" }))).message).toBe("Invalid token.");
  });

  it.each([
    ["InvalidParameterException", { startedBy: "me", family: "quick" }],
    ["InvalidParameterException", { containerInstance: "unknown" }],
    ["ServiceNotFoundException", { serviceName: "web" }],
  ])("refuses with %s for %j", async (name, request) => {
    expect((await refusal(slipway.ecs.listTasks(request))).name).toBe(name);
  });
});
