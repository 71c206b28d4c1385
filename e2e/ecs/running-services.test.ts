import { waitUntilServicesInactive, waitUntilServicesStable } from "@aws-sdk/client-ecs";
import { describe, expect, it } from "vitest";
import { refusal, uniqueName } from "../support/clients.ts";
import { arnsOf, createService, eventually, registerScript, SERVE } from "../support/services.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();
const quickly = () => ({ client: slipway.ecs, minDelay: 0.05, maxDelay: 0.1, maxWaitTime: 30 });
const breaker = (rollback) => ({ deploymentConfiguration: { deploymentCircuitBreaker: { enable: true, rollback } } });

describe.concurrent("a service", () => {
  it("has completed its deployment by the time the waiter passes", async () => {
    const service = await createService(slipway, { desiredCount: 2 });
    const { reason } = await waitUntilServicesStable(quickly(), { services: [service.name] });
    const [{ id, rolloutState }] = reason.services[0].deployments;
    expect(rolloutState).toBe("COMPLETED");
    const task = { lastStatus: "RUNNING", group: `service:${service.name}`, startedBy: id };
    expect(await service.tasks()).toMatchObject([task, task]);
    expect(await service.events()).toEqual([
      expect.stringMatching(/^\(service \S+\) has started 2 tasks: \(task \w{32}\) \(task \w{32}\)\.$/),
      `(service ${service.name}) (deployment ${id}) deployment completed.`,
      `(service ${service.name}) has reached a steady state.`,
    ]);
  });

  it("replaces a stopped task and scales, also on a deregistered definition", async () => {
    const service = await createService(slipway);
    await service.settles();
    await slipway.ecs.deregisterTaskDefinition({ taskDefinition: service.created.taskDefinition });
    const [first] = arnsOf(await service.tasks());
    await slipway.ecs.stopTask({ task: first });
    await eventually(service.tasks, [{ lastStatus: "RUNNING" }]);
    expect(arnsOf(await service.tasks())).not.toContain(first);

    await service.update({ desiredCount: 2 });
    await service.settles(2);
    await service.update({ desiredCount: 0 });
    const [{ id }] = (await service.settles(0)).deployments;
    expect(id).toBe(service.created.deployments[0].id);
    expect((await service.tasks("STOPPED")).at(-1)).toMatchObject({
      stopCode: "ServiceSchedulerInitiated",
      stoppedReason: `Scaling activity initiated by (deployment ${id})`,
    });
  });

  it("waits longer and longer to replace a task that exits at once", async () => {
    const service = await createService(slipway, { taskDefinition: await registerScript(slipway, "exit 1") });
    await eventually(async () => (await service.tasks("STOPPED")).length >= 4, true);
    const tasks = await service.tasks("STOPPED");
    await service.delete();
    for (const [i, leastMs] of [250, 500, 1000].entries()) {
      expect(tasks[i + 1].createdAt - tasks[i].createdAt).toBeGreaterThanOrEqual(leastMs);
    }
  });

  it("replaces a task that fails its health check", async () => {
    const healthCheck = { command: ["CMD-SHELL", "exit 1"], interval: 5, retries: 1 };
    const service = await createService(slipway, {
      taskDefinition: await registerScript(slipway, SERVE, { healthCheck }),
    });
    const firstStopped = async () => (await service.tasks("STOPPED"))[0];
    await eventually(firstStopped, { stoppedReason: "Task failed container health checks" });
    await eventually(service.tasks, [{ desiredStatus: "RUNNING" }]);
    expect(await service.read()).toMatchObject({ runningCount: 0, deployments: [{ rolloutState: "IN_PROGRESS" }] });
    await service.delete();
  });

  it("starts a new task before it stops the old one", async () => {
    const service = await createService(slipway);
    await service.settles();
    const { deployments } = await service.update({ forceNewDeployment: true });
    expect(deployments.map(({ status }) => status)).toEqual(["PRIMARY", "ACTIVE"]);
    await service.settles();
    const [[now], [old]] = [await service.tasks(), await service.tasks("STOPPED")];
    expect([now.startedBy, old.lastStatus]).toEqual([deployments[0].id, "STOPPED"]);
    expect(+old.stoppingAt).toBeGreaterThan(+now.startedAt);
  });

  it("as a daemon, runs one task, and stops it before the next starts", async () => {
    const service = await createService(slipway, { schedulingStrategy: "DAEMON", desiredCount: undefined });
    await service.settles(1);
    await service.update({ taskDefinition: await registerScript(slipway) });
    await service.settles(1);
    const [[now], [old]] = [await service.tasks(), await service.tasks("STOPPED")];
    expect(+now.startedAt).toBeGreaterThanOrEqual(+old.stoppedAt);
    await slipway.ecs.deleteService({ service: service.name });
    await service.reaches({ status: "INACTIVE" });
  });

  it("rolls a failing deployment back, and keeps its old tasks throughout", async () => {
    const service = await createService(slipway, breaker(true));
    const good = await service.settles();
    const before = arnsOf(await service.tasks());
    const { deployments } = await service.update({ taskDefinition: await registerScript(slipway, "exit 1") });
    expect(await service.settles()).toMatchObject({
      taskDefinition: good.taskDefinition,
      deployments: [{ id: good.deployments[0].id }],
    });
    expect(arnsOf(await service.tasks())).toEqual(before);
    expect(await service.events()).toEqual(
      expect.arrayContaining([
        `(service ${service.name}) (deployment ${deployments[0].id}) deployment failed: tasks failed to start.`,
        `(service ${service.name}) rolling back to deployment ${good.deployments[0].id}.`,
      ]),
    );
  });

  it("with nothing to roll back to, stays failed until it is given a better definition", async () => {
    const taskDefinition = await registerScript(slipway, "exit 1");
    const service = await createService(slipway, { taskDefinition, ...breaker(true) });
    const rolloutStateReason = "ECS deployment circuit breaker: tasks failed to start.";
    await service.reaches({ deployments: [{ rolloutState: "FAILED", failedTasks: 3, rolloutStateReason }] });
    await service.update({ taskDefinition: await registerScript(slipway) });
    await service.settles();
    expect(await service.tasks("STOPPED")).toHaveLength(3);
  });

  it("rolls back when its deployment is stopped", async () => {
    const service = await createService(slipway);
    await service.settles();
    const update = await service.update({ taskDefinition: await registerScript(slipway, "exit 1") });
    const serviceDeploymentArn = update.currentServiceDeployment;
    await slipway.ecs.stopServiceDeployment({ serviceDeploymentArn, stopType: "ROLLBACK" });
    expect((await service.settles()).taskDefinition).toBe(service.created.taskDefinition);
    const described = await slipway.ecs.describeServiceDeployments({ serviceDeploymentArns: [serviceDeploymentArn] });
    expect(described.serviceDeployments).toMatchObject([{ status: "ROLLBACK_SUCCESSFUL" }]);
  });

  it("keeps a protected task until the protection is lifted", async () => {
    const service = await createService(slipway);
    await service.settles();
    const request = { cluster: "default", tasks: arnsOf(await service.tasks()) };
    await slipway.ecs.updateTaskProtection({ ...request, protectionEnabled: true });
    await service.update({ desiredCount: 0 });
    await eventually(async () => (await service.events()).at(-1), expect.stringContaining("1 tasks under protection"));
    expect((await slipway.ecs.getTaskProtection(request)).protectedTasks).toMatchObject([{ protectionEnabled: true }]);
    await slipway.ecs.updateTaskProtection({ ...request, protectionEnabled: false });
    await service.settles(0);
    expect((await slipway.ecs.getTaskProtection(request)).failures).toMatchObject([
      { reason: "TASK_STOPPING_OR_STOPPED" },
    ]);
  });

  it("with an external controller, runs each task set at its scale", async () => {
    const { ecs } = slipway;
    const service = await createService(slipway, { desiredCount: 3, deploymentController: { type: "EXTERNAL" } });
    const host = { cluster: "default", service: service.name };
    const taskDefinition = await registerScript(slipway);
    const create = async (value) => (await ecs.createTaskSet({ ...host, taskDefinition, scale: { value } })).taskSet;
    const [blue, green] = [await create(50), await create(0)];
    const steady = ({ id }, runningCount) => ({ id, runningCount, stabilityStatus: "STEADY_STATE" });
    await service.reaches({ taskSets: [steady(green, 0), steady(blue, 2)] });

    await ecs.updateTaskSet({ ...host, taskSet: green.taskSetArn, scale: { value: 1 } });
    await ecs.updateServicePrimaryTaskSet({ ...host, primaryTaskSet: green.id });
    expect((await refusal(ecs.deleteTaskSet({ ...host, taskSet: blue.id }))).message).toMatch(/above 0/);
    await ecs.deleteTaskSet({ ...host, taskSet: blue.id, force: true });
    await service.reaches({ taskDefinition, taskSets: [{ ...steady(green, 1), status: "PRIMARY" }] });
    expect(await service.tasks()).toMatchObject([{ startedBy: green.id, lastStatus: "RUNNING" }]);
    expect((await ecs.describeTaskSets({ ...host, taskSets: [blue.id] })).failures).toMatchObject([
      { reason: "MISSING" },
    ]);
  });

  it("keeps a deleted task definition for as long as it uses it", async () => {
    const { ecs } = slipway;
    const service = await createService(slipway, { desiredCount: 0 });
    const taskDefinitions = [service.created.taskDefinition, await registerScript(slipway)];
    expect((await ecs.deleteTaskDefinitions({ taskDefinitions })).failures).toHaveLength(2);
    for (const taskDefinition of taskDefinitions) await ecs.deregisterTaskDefinition({ taskDefinition });
    expect((await ecs.deleteTaskDefinitions({ taskDefinitions })).failures).toEqual([]);
    const deleting = async () => (await ecs.listTaskDefinitions({ status: "DELETE_IN_PROGRESS" })).taskDefinitionArns;
    await eventually(deleting, [service.created.taskDefinition]);
    const [, family] = /\/(.+):/.exec(taskDefinitions[1]);
    expect((await ecs.listTaskDefinitionFamilies({})).families).not.toContain(family);
    await service.update({ desiredCount: 1 });
    await service.settles(1);
  });

  it.each([
    ["SERVICE", "service"],
    ["TASK_DEFINITION", "definition"],
  ])("gives its tasks the tags of the %s", async (propagateTags, value) => {
    const tags = (value) => [{ key: "from", value }];
    const taskDefinition = await registerScript(slipway, SERVE, {}, { tags: tags("definition") });
    const request = { taskDefinition, propagateTags, enableECSManagedTags: true, tags: tags("service") };
    const service = await createService(slipway, request);
    const managed = [
      { key: "aws:ecs:clusterName", value: "default" },
      { key: "aws:ecs:serviceName", value: service.name },
    ];
    await eventually(service.tasks, [{ tags: [...managed, ...tags(value)] }]);
  });

  it("holds its cluster and its name until it has drained", async () => {
    const cluster = uniqueName("cluster");
    await slipway.ecs.createCluster({ clusterName: cluster });
    const taskDefinition = await registerScript(slipway, `trap '' TERM; ${SERVE}`, { stopTimeout: 3 });
    const service = await createService(slipway, { cluster, taskDefinition });
    const again = () => createService(slipway, { cluster, taskDefinition, serviceName: service.name, desiredCount: 0 });
    await service.settles();
    expect((await slipway.ecs.describeClusters({ clusters: [cluster] })).clusters[0].activeServicesCount).toBe(1);
    expect((await refusal(slipway.ecs.deleteCluster({ cluster }))).name).toBe("ClusterContainsServicesException");
    expect((await refusal(slipway.ecs.deleteService({ cluster, service: service.name }))).message).toMatch(/above 0/);

    expect((await service.delete()).service).toMatchObject({ status: "DRAINING", desiredCount: 0 });
    expect((await refusal(again())).message).toBe("Unable to Start a service that is still Draining.");
    expect((await refusal(service.update({ desiredCount: 1 }))).name).toBe("ServiceNotActiveException");
    expect((await slipway.ecs.listServices({ cluster })).serviceArns).toEqual([]);
    await waitUntilServicesInactive(quickly(), { cluster, services: [service.name] });
    await (await again()).delete();
    expect((await slipway.ecs.deleteCluster({ cluster })).cluster.status).toBe("INACTIVE");
  });
});
