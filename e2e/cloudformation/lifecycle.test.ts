import {
  waitUntilChangeSetCreateComplete,
  waitUntilStackCreateComplete,
  waitUntilStackDeleteComplete,
} from "@aws-sdk/client-cloudformation";
import { describe, expect, it } from "vitest";
import { refusal, uniqueName } from "../support/clients.ts";
import { until } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";
import { doomed, groupsOf, logGroup, TestStack } from "./stacks.ts";

const slipway = useSlipway();
const namesUnder = async (prefix) => (await groupsOf(slipway, prefix)).map(({ logGroupName }) => logGroupName);
const messageOf = async (call) => (await refusal(call)).message;

/** It never becomes stable, since its program is missing and it has no circuit breaker. */
const stuckService = {
  Cluster: { Type: "AWS::ECS::Cluster" },
  Task: {
    Type: "AWS::ECS::TaskDefinition",
    Properties: { ContainerDefinitions: [{ Name: "a", Image: "busybox", Memory: 64, Command: ["no-such-program"] }] },
  },
  Service: { Type: "AWS::ECS::Service", Properties: { Cluster: { Ref: "Cluster" }, TaskDefinition: { Ref: "Task" } } },
};

describe.concurrent("a create", () => {
  it("makes resources in order, and deletes them in reverse", async () => {
    const stack = new TestStack(slipway, { name: "order" });
    const Stream = { Type: "AWS::Logs::LogStream", Properties: { LogGroupName: { Ref: "Group" } } };
    expect(await stack.create({ Resources: { Stream, Group: logGroup() } })).toBe("CREATE_COMPLETE");
    expect(await stack.delete()).toBe("DELETE_COMPLETE");
    expect((await stack.events()).filter((line) => !line.includes("creation Initiated"))).toEqual([
      "order CREATE_IN_PROGRESS User Initiated",
      ...["Group", "Stream"].flatMap((name) => [`${name} CREATE_IN_PROGRESS`, `${name} CREATE_COMPLETE`]),
      "order CREATE_COMPLETE",
      "order DELETE_IN_PROGRESS User Initiated",
      ...["Stream", "Group"].flatMap((name) => [`${name} DELETE_IN_PROGRESS`, `${name} DELETE_COMPLETE`]),
      "order DELETE_COMPLETE",
    ]);
    expect(await messageOf(stack.api.describeStacks({ StackName: "order" }))).toBe(
      "Stack with id order does not exist",
    );
  });

  it("rolls back all but what is retained", async () => {
    const stack = new TestStack(slipway, { name: "undone" });
    const Resources = {
      Plain: logGroup(),
      Kept: logGroup({ LogGroupName: "undone-kept" }, { DeletionPolicy: "Retain" }),
      New: logGroup({}, { DeletionPolicy: "RetainExceptOnCreate" }),
      Bad: doomed({ DependsOn: ["Plain", "Kept", "New"] }),
    };
    expect(await stack.create({ Resources })).toMatch(/^ROLLBACK_COMPLETE: Bad: Invalid retention value/);
    expect(await namesUnder("undone-")).toEqual(["undone-kept"]);
    expect(await messageOf(stack.update({ Resources }))).toMatch(
      /is in ROLLBACK_COMPLETE state and can not be updated/,
    );
  });

  it("with rollback turned off keeps what it made, and an update finishes it", async () => {
    const stack = new TestStack(slipway, { name: "mended" });
    expect(await stack.create({ Resources: { Good: logGroup(), Bad: doomed() } }, { DisableRollback: true })).toMatch(
      /^CREATE_FAILED/,
    );
    const ids = await stack.ids();
    expect(await stack.update({ Resources: { Good: logGroup(), Bad: logGroup({ RetentionInDays: 3 }) } })).toBe(
      "UPDATE_COMPLETE",
    );
    expect(await groupsOf(slipway, "mended-")).toMatchObject([
      { logGroupName: ids.Bad, retentionInDays: 3 },
      { logGroupName: ids.Good },
    ]);
  });

  it.each([
    [
      "an unsupported type",
      { Type: "AWS::Lambda::Function" },
      /Odd: Slipway does not support the resource type AWS::Lambda::Function/,
    ],
    ["an unknown property", logGroup({ Retention: 1 }), /extraneous key \[Retention\] .*line 1, column \d+/],
    ["a value of the wrong type", logGroup({ RetentionInDays: "week" }), /#\/RetentionInDays: expected type: Integer/],
  ])("fails for %s before anything is made", async (_, Odd, reason) => {
    const stack = new TestStack(slipway);
    expect(await stack.create({ Resources: { First: logGroup(), Odd: { ...Odd, DependsOn: "First" } } })).toMatch(
      reason,
    );
    expect(await stack.ids()).toEqual({});
    expect((await stack.events())[1]).toMatch(/^Odd CREATE_FAILED/);
  });

  it("neither adopts nor deletes what somebody else made", async () => {
    const name = uniqueName("theirs");
    await slipway.ecs.createCluster({ clusterName: name });
    await slipway.logs.createLogGroup({ logGroupName: name });
    await slipway.logs.createLogStream({ logGroupName: name, logStreamName: name });
    for (const Taken of [
      { Type: "AWS::ECS::Cluster", Properties: { ClusterName: name } },
      { Type: "AWS::Logs::LogStream", Properties: { LogGroupName: name, LogStreamName: name } },
    ]) {
      expect(await new TestStack(slipway).create({ Resources: { Taken } })).toMatch(
        /^ROLLBACK_COMPLETE: .*already exists/,
      );
    }
    expect((await slipway.ecs.describeClusters({ clusters: [name] })).clusters).toMatchObject([{ status: "ACTIVE" }]);
    expect((await slipway.logs.describeLogStreams({ logGroupName: name })).logStreams).toHaveLength(1);
  });

  it("does not wait for the tasks of a service with an external controller", async () => {
    const Properties = { Cluster: { Ref: "Cluster" }, DeploymentController: { Type: "EXTERNAL" } };
    const Resources = { Cluster: stuckService.Cluster, Service: { Type: "AWS::ECS::Service", Properties } };
    expect(await new TestStack(slipway).create({ Resources })).toBe("CREATE_COMPLETE");
  });

  it("rolls back a resource whose name the service refuses", async () => {
    const Resources = {
      Group: logGroup({ LogGroupName: "a b" }),
      Role: { Type: "AWS::IAM::Role", Properties: { RoleName: "a b", AssumeRolePolicyDocument: {} } },
    };
    expect(await new TestStack(slipway).create({ Resources })).toMatch(/^ROLLBACK_COMPLETE/);
  });

  it("makes one stack for repeats of a call, and keeps regions apart", async () => {
    const stack = new TestStack(slipway);
    const request = stack.request({ Resources: { Group: logGroup() } }, { ClientRequestToken: "once" });
    const { StackId } = await stack.api.createStack(request);
    expect((await stack.api.createStack(request)).StackId).toBe(StackId);
    expect((await refusal(stack.api.createStack({ ...request, ClientRequestToken: "twice" }))).name).toBe(
      "AlreadyExistsException",
    );
    const elsewhere = new TestStack(slipway, { region: "eu-west-1" });
    expect(await messageOf(elsewhere.api.describeStacks({ StackName: StackId }))).toMatch(/does not exist$/);
  });

  it("asks for IAM's capability, and hides NoEcho values", async () => {
    const stack = new TestStack(slipway);
    const role = { Resources: { Role: { Type: "AWS::IAM::Role" } } };
    expect(await messageOf(stack.create(role, { Capabilities: [] }))).toBe("Requires capabilities : [CAPABILITY_IAM]");
    const template = {
      Parameters: { Key: { Type: "String", NoEcho: true } },
      Resources: { Group: logGroup({ LogGroupClass: { Ref: "Key" } }) },
    };
    // Long enough for the service to quote only its start.
    await stack.create(template, { parameters: { Key: "hunter2".repeat(20) } });
    expect((await stack.describe()).Parameters).toEqual([{ ParameterKey: "Key", ParameterValue: "****" }]);
    expect((await stack.events()).join()).toContain("'****...'");
    expect((await stack.events()).join()).not.toContain("hunter2");
  });
});

describe.concurrent("an update", () => {
  it("replaces what needs it, and then deletes or retains the old", async () => {
    const stack = new TestStack(slipway);
    const named = (round) => ({
      Plain: logGroup({ LogGroupName: `swap-plain-${round}` }),
      Kept: logGroup({ LogGroupName: `swap-kept-${round}` }, { UpdateReplacePolicy: "Retain" }),
    });
    await stack.create({ Resources: { ...named(1), Dropped: logGroup({ LogGroupName: "swap-dropped" }) } });
    expect(await stack.update({ Resources: named(2) })).toBe("UPDATE_COMPLETE");
    expect(await namesUnder("swap-")).toEqual(["swap-kept-1", "swap-kept-2", "swap-plain-2"]);
    expect(await messageOf(stack.update({ Resources: named(2) }))).toBe("No updates are to be performed.");
  });

  it("that fails restores changed, replaced and removed resources, and outputs", async () => {
    const stack = new TestStack(slipway);
    const template = (days, others) => ({
      Resources: {
        Changed: logGroup({ LogGroupName: "back-a", RetentionInDays: days }),
        Replaced: logGroup({ LogGroupName: `back-b${days}` }),
        ...others,
      },
      Outputs: { Name: { Value: { Ref: "Replaced" } } },
    });
    const first = template(1, { Removed: logGroup({ LogGroupName: "back-c" }) });
    await stack.create(first);
    const [ids, groups] = [await stack.ids(), await groupsOf(slipway, "back-")];
    expect(await stack.update(template(3, { Bad: doomed({ DependsOn: ["Changed", "Replaced"] }) }))).toMatch(
      /^UPDATE_ROLLBACK_COMPLETE: Bad/,
    );
    expect([await stack.ids(), await groupsOf(slipway, "back-"), await stack.outputs()]).toEqual([
      ids,
      groups,
      { Name: "back-b1" },
    ]);
    expect(JSON.parse((await stack.api.getTemplate({ StackName: stack.name })).TemplateBody)).toEqual(first);
  });

  it("that failed with rollback turned off fails again until what was refused is mended", async () => {
    const stack = new TestStack(slipway);
    const template = (Properties) => ({
      Resources: {
        Pool: { Type: "AWS::Batch::ConsumableResource", Properties: { ResourceType: "REPLENISHABLE", ...Properties } },
      },
    });
    const update = (Properties) => stack.update(template(Properties), { DisableRollback: true });
    await stack.create(template({ TotalQuantity: 1, Tags: { old: "1" } }));
    expect(await update({ TotalQuantity: -1 })).toMatch(/^UPDATE_FAILED/);
    expect(await update({ TotalQuantity: -1 })).toMatch(/^UPDATE_FAILED/);
    expect(await update({ TotalQuantity: -1, Tags: { new: "1" } })).toMatch(/^UPDATE_FAILED/);
    expect(await update({ TotalQuantity: 2, Tags: { new: "1" } })).toBe("UPDATE_COMPLETE");
    const pool = await slipway.batch.describeConsumableResource({ consumableResource: (await stack.ids()).Pool });
    expect([pool.totalQuantity, Object.keys(pool.tags).sort()]).toEqual([2, ["new", "slipway:cloudformation:id"]]);
  });

  it("gives a service the defaults of the settings that the template dropped", async () => {
    const stack = new TestStack(slipway);
    const { Service } = stuckService;
    const template = (settings) => ({
      Resources: {
        ...stuckService,
        Service: { ...Service, Properties: { ...Service.Properties, DesiredCount: 0, ...settings } },
      },
    });
    const DeploymentConfiguration = { MaximumPercent: 150, DeploymentCircuitBreaker: { Enable: true, Rollback: true } };
    await stack.create(template({ PropagateTags: "SERVICE", DeploymentConfiguration }));
    expect(await stack.update(template({ DeploymentConfiguration: { MinimumHealthyPercent: 50 } }))).toBe(
      "UPDATE_COMPLETE",
    );
    const ids = await stack.ids();
    expect(
      (await slipway.ecs.describeServices({ cluster: ids.Cluster, services: [ids.Service] })).services,
    ).toMatchObject([
      {
        propagateTags: "NONE",
        deploymentConfiguration: {
          maximumPercent: 200,
          minimumHealthyPercent: 50,
          deploymentCircuitBreaker: { enable: false },
        },
      },
    ]);
  });

  it("cannot replace a resource that keeps its custom name", async () => {
    const stack = new TestStack(slipway);
    const template = (ResourceType) => ({
      Resources: {
        Pool: {
          Type: "AWS::Batch::ConsumableResource",
          Properties: { ConsumableResourceName: "pool", ResourceType, TotalQuantity: 1 },
        },
      },
    });
    await stack.create(template("REPLENISHABLE"));
    expect(await stack.update(template("NON_REPLENISHABLE"))).toMatch(
      /^UPDATE_ROLLBACK_COMPLETE: .*custom-named resource requires replacing/,
    );
    expect(await slipway.batch.describeConsumableResource({ consumableResource: "pool" })).toMatchObject({
      resourceType: "REPLENISHABLE",
    });
  });

  it("can be cancelled while it waits", async () => {
    const stack = new TestStack(slipway);
    await stack.create({ Resources: { Group: logGroup() } });
    await stack.api.updateStack(stack.request({ Resources: { Group: logGroup(), ...stuckService } }));
    await until(async () => expect((await stack.ids()).Service).toBeTruthy());
    const { Cluster } = await stack.ids();
    await stack.api.cancelUpdateStack({ StackName: stack.name });
    expect(await stack.settled()).toMatch(/^UPDATE_ROLLBACK_COMPLETE/);
    expect((await slipway.ecs.describeClusters({ clusters: [Cluster] })).clusters).toMatchObject([
      { status: "INACTIVE" },
    ]);
  });

  it("whose rollback fails can go on without the resource", async () => {
    const stack = new TestStack(slipway);
    await stack.create({ Resources: { Group: logGroup({ RetentionInDays: 1 }) } });
    const next = { Resources: { Group: logGroup({ RetentionInDays: 3 }), Bad: doomed({ DependsOn: "Group" }) } };
    expect(await stack.update(next, { DisableRollback: true })).toMatch(/^UPDATE_FAILED/);
    await slipway.logs.deleteLogGroup({ logGroupName: (await stack.ids()).Group });
    await stack.api.rollbackStack({ StackName: stack.name });
    expect(await stack.settled()).toMatch(/^UPDATE_ROLLBACK_FAILED/);
    await stack.api.continueUpdateRollback({ StackName: stack.name, ResourcesToSkip: ["Group"] });
    expect(await stack.settled()).toBe("UPDATE_ROLLBACK_COMPLETE");
    expect(await namesUnder(`${stack.name}-`)).toEqual([]);
  });
});

describe.concurrent("a delete", () => {
  it("leaves alone a resource that was made again by hand, as an update does", async () => {
    const stack = new TestStack(slipway);
    await stack.create({ Resources: { Group: logGroup({ LogGroupName: "by-hand" }) } });
    await slipway.logs.deleteLogGroup({ logGroupName: "by-hand" });
    await slipway.logs.createLogGroup({ logGroupName: "by-hand" });
    expect(
      await stack.update({ Resources: { Group: logGroup({ LogGroupName: "by-hand", RetentionInDays: 1 }) } }),
    ).toMatch(/^UPDATE_ROLLBACK_COMPLETE: .*did not make it/);
    expect(await stack.delete()).toBe("DELETE_COMPLETE");
    expect(await namesUnder("by-hand")).toEqual(["by-hand"]);
  });

  it("respects termination protection, and can be repeated without what failed", async () => {
    const stack = new TestStack(slipway);
    await stack.create(
      { Resources: { Group: logGroup({ DeletionProtectionEnabled: true }) } },
      { EnableTerminationProtection: true },
    );
    expect(await messageOf(stack.delete())).toMatch(/TerminationProtection is enabled$/);
    await stack.api.updateTerminationProtection({ StackName: stack.name, EnableTerminationProtection: false });
    expect(await stack.delete()).toBe("DELETE_FAILED: The following resource(s) failed to delete: [Group].");
    expect(await stack.delete({ RetainResources: ["Group"] })).toBe("DELETE_COMPLETE");
  });

  it("ends a create that is under way", async () => {
    const stack = new TestStack(slipway);
    await stack.beginCreate({ Resources: stuckService });
    expect(await stack.delete()).toBe("DELETE_COMPLETE");
    expect((await slipway.ecs.listClusters({})).clusterArns.filter((arn) => arn.includes(`/${stack.name}-`))).toEqual(
      [],
    );
  });
});

describe.concurrent("exports", () => {
  const exporting = (Name, Value) => ({
    Resources: { Group: logGroup() },
    Outputs: { Out: { Value, Export: { Name } } },
  });
  const importing = (name) => ({ Resources: { Group: logGroup({ LogGroupName: { "Fn::ImportValue": name } }) } });

  it("cannot change or go while they are imported", async () => {
    const [giver, taker] = [new TestStack(slipway), new TestStack(slipway)];
    await giver.create(exporting("shared", "imported-name"));
    await taker.create(importing("shared"));
    expect(await taker.ids()).toEqual({ Group: "imported-name" });
    expect((await giver.api.listImports({ ExportName: "shared" })).Imports).toEqual([taker.name]);
    expect(await giver.update(exporting("shared", "other"))).toBe(
      `UPDATE_ROLLBACK_COMPLETE: Export shared cannot be updated as it is in use by ${taker.name}.`,
    );
    expect(await giver.delete()).toMatch(/^UPDATE_ROLLBACK_COMPLETE: Delete canceled/);
    expect(await new TestStack(slipway).create(exporting("shared", "x"))).toMatch(/already exported by stack/);
    await taker.delete();
    expect(await giver.delete()).toBe("DELETE_COMPLETE");
    expect(await new TestStack(slipway).create(importing("shared"))).toBe(
      "ROLLBACK_COMPLETE: No export named shared found.",
    );
  });
});

describe("change sets", () => {
  it("create, preview and update a stack, as the SDK's waiters expect", async () => {
    const stack = new TestStack(slipway);
    const { api, name: StackName } = stack;
    const waiter = { client: api, minDelay: 0.05, maxDelay: 0.1, maxWaitTime: 45 };
    const template = (LogGroupName) => ({
      Resources: {
        Group: logGroup({ LogGroupName }),
        Stream: { Type: "AWS::Logs::LogStream", Properties: { LogGroupName: { Ref: "Group" } } },
      },
    });
    const propose = async (ChangeSetName, group, ChangeSetType) => {
      const { Id } = await api.createChangeSet(stack.request(template(group), { ChangeSetName, ChangeSetType }));
      return api.describeChangeSet({ ChangeSetName: Id });
    };
    await propose("first", "set-1", "CREATE");
    await waitUntilChangeSetCreateComplete(waiter, { StackName, ChangeSetName: "first" });
    expect((await stack.describe()).StackStatus).toBe("REVIEW_IN_PROGRESS");
    await api.executeChangeSet({ StackName, ChangeSetName: "first" });
    await waitUntilStackCreateComplete(waiter, { StackName });

    expect(await propose("same", "set-1")).toMatchObject({
      Status: "FAILED",
      StatusReason: expect.stringMatching(/^The submitted information didn't contain changes\./),
    });
    expect((await propose("second", "set-2")).Changes.map(({ ResourceChange }) => ResourceChange)).toMatchObject([
      { LogicalResourceId: "Group", Action: "Modify", Replacement: "True", Scope: ["Properties"] },
      { LogicalResourceId: "Stream", Action: "Modify", Replacement: "Conditional" },
    ]);
    expect(await namesUnder("set-")).toEqual(["set-1"]);
    await stack.update(template("set-3"));
    expect(await messageOf(api.executeChangeSet({ StackName, ChangeSetName: "second" }))).toMatch(/\[OBSOLETE\]$/);
    await propose("third", "set-4");
    await api.executeChangeSet({ StackName, ChangeSetName: "third" });
    expect(await stack.settled()).toBe("UPDATE_COMPLETE");
    expect(await namesUnder("set-")).toEqual(["set-4"]);
    expect((await api.listChangeSets({ StackName })).Summaries).toEqual([]);
    await api.deleteStack({ StackName });
    await waitUntilStackDeleteComplete(waiter, { StackName });
  });
});
