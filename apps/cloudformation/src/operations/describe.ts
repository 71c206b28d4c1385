import { type CloudFormation, pageOfIndex, pageOfList, type Scope, toSeconds } from "@slipway/aws-protocol";
import type { Reader } from "@slipway/store";
import { invalid } from "../errors.ts";
import type { Operation } from "../operation.ts";
import { requireStack } from "../requests/find-stack.ts";
import { pageRequest } from "../requests/page-request.ts";
import { wireDeployment } from "../requests/wire-deployment.ts";
import type { Resource } from "../state/resource.ts";
import { type StackRecord, stackIndexes, stacks, withResources } from "../state/stack.ts";
import { recordIndexes, stackEvents, stackExports } from "../state/stack-records.ts";

function summaryOf(stack: StackRecord) {
  return {
    StackId: stack.id,
    StackName: stack.name,
    StackStatus: stack.status,
    StackStatusReason: stack.reason,
    CreationTime: stack.createdAtMs / 1000,
    LastUpdatedTime: toSeconds(stack.updatedAtMs),
    DeletionTime: toSeconds(stack.deletedAtMs),
    ParentId: stack.nesting?.parentId,
    RootId: stack.nesting?.rootId,
    DriftInformation: { StackDriftStatus: "NOT_CHECKED" as const },
  };
}

function wireStack(stack: StackRecord): CloudFormation.Stack {
  const { deployment, operation, outputs } = stack;
  return {
    ...summaryOf(stack),
    ...(stack.status !== "REVIEW_IN_PROGRESS" && {
      ...wireDeployment(deployment),
      Description: deployment.description,
      ChangeSetId: deployment.changeSetId,
      RoleARN: deployment.roleArn,
    }),
    Outputs: outputs.length > 0 ? outputs : undefined,
    DisableRollback: operation.onFailure === "DO_NOTHING",
    RetainExceptOnCreate: operation.deletesNewOnRollback,
    TimeoutInMinutes: stack.timeoutMinutes,
    EnableTerminationProtection: stack.isProtected,
  };
}

export const describeStacks: Operation<"DescribeStacks"> = async (input, { store, scope }) => {
  if (input.StackName) return { Stacks: [wireStack(await requireStack(store, scope, input.StackName))] };
  const { items, nextToken } = await pageOfIndex(store, stacks, stackIndexes.live(scope), {
    ...pageRequest(input),
    reverse: true,
  });
  return { Stacks: items.map(wireStack), NextToken: nextToken };
};

export const listStacks: Operation<"ListStacks"> = async (input, { store, scope }) => {
  const { StackStatusFilter: statuses = [] } = input;
  const where = statuses.length > 0 ? ({ status }: StackRecord) => statuses.includes(status) : undefined;
  const { items, nextToken } = await pageOfIndex(store, stacks, stackIndexes.all(scope), {
    ...pageRequest(input),
    reverse: true,
    where,
  });
  const StackSummaries = items.map((stack) => ({
    ...summaryOf(stack),
    TemplateDescription: stack.deployment.description,
  }));
  return { StackSummaries, NextToken: nextToken };
};

export const describeStackEvents: Operation<"DescribeStackEvents"> = async (input, { store, scope }) => {
  const { id } = await requireStack(store, scope, input.StackName);
  const { items, nextToken } = await pageOfIndex(store, stackEvents, recordIndexes.events(id), {
    ...pageRequest(input),
    reverse: true,
  });
  return { StackEvents: items.map(({ event }) => event), NextToken: nextToken };
};

/** In the order of their logical ids. */
async function resourcesOf(reader: Reader, stack: StackRecord): Promise<Resource[]> {
  return (await withResources(reader, stack)).resources.filter(({ retired }) => !retired);
}

async function stackHolding(reader: Reader, scope: Scope, physicalId: string): Promise<StackRecord> {
  for await (const page of reader.pages(stacks, stackIndexes.live(scope))) {
    for (const stack of page) if ((await resourcesOf(reader, stack)).some(({ id }) => id === physicalId)) return stack;
  }
  throw invalid(`Stack for ${physicalId} does not exist`);
}

function wireResource(stack: StackRecord, resource: Resource) {
  return {
    StackId: stack.id,
    StackName: stack.name,
    LogicalResourceId: resource.logicalId,
    PhysicalResourceId: resource.id,
    ResourceType: resource.type,
    ResourceStatus: resource.status,
    ResourceStatusReason: resource.reason,
    // The three operations differ in their name for this.
    Timestamp: resource.updatedAtMs / 1000,
    LastUpdatedTimestamp: resource.updatedAtMs / 1000,
    DriftInformation: { StackResourceDriftStatus: "NOT_CHECKED" as const },
  };
}

export const describeStackResource: Operation<"DescribeStackResource"> = async (input, { store, scope }) => {
  const stack = await requireStack(store, scope, input.StackName);
  const resource = (await resourcesOf(store, stack)).find(({ logicalId }) => logicalId === input.LogicalResourceId);
  if (!resource) throw invalid(`Resource ${input.LogicalResourceId} does not exist for stack ${input.StackName}`);
  return {
    StackResourceDetail: { ...wireResource(stack, resource), Metadata: JSON.stringify(resource.metadata ?? {}) },
  };
};

export const describeStackResources: Operation<"DescribeStackResources"> = async (input, { store, scope }) => {
  const { StackName, LogicalResourceId, PhysicalResourceId } = input;
  if (StackName && PhysicalResourceId) throw invalid("StackName and PhysicalResourceId cannot both be given.");
  const stack = PhysicalResourceId
    ? await stackHolding(store, scope, PhysicalResourceId)
    : await requireStack(store, scope, StackName);
  const resources = (await resourcesOf(store, stack)).filter(
    ({ logicalId }) => logicalId === (LogicalResourceId ?? logicalId),
  );
  return { StackResources: resources.map((resource) => wireResource(stack, resource)) };
};

export const listStackResources: Operation<"ListStackResources"> = async (input, { store, scope }) => {
  const stack = await requireStack(store, scope, input.StackName);
  const page = { ...pageRequest(input), listing: stack.id };
  const { items, nextToken } = pageOfList(await resourcesOf(store, stack), ({ logicalId }) => logicalId, page);
  return { StackResourceSummaries: items.map((resource) => wireResource(stack, resource)), NextToken: nextToken };
};

export const listExports: Operation<"ListExports"> = async (input, { store, scope }) => {
  const { items, nextToken } = await pageOfIndex(store, stackExports, recordIndexes.exports(scope), pageRequest(input));
  const Exports = items.map(({ stackId, name, value }) => ({ ExportingStackId: stackId, Name: name, Value: value }));
  return { Exports, NextToken: nextToken };
};

export const listImports: Operation<"ListImports"> = async (input, { store, scope }) => {
  const { ExportName } = input;
  const { items, nextToken } = await pageOfIndex(
    store,
    stacks,
    stackIndexes.importing(scope, ExportName),
    pageRequest(input),
  );
  if (items.length === 0 && !input.NextToken) throw invalid(`Export '${ExportName}' is not imported by any stack.`);
  return { Imports: items.map(({ name }) => name), NextToken: nextToken };
};
