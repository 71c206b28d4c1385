import { nameFromReference } from "@slipway/aws-protocol";
import {
  jobDefinitionArn,
  jobDefinitions,
  jobDefinitionsIndex,
  nextRevision,
  resolveArn,
  revisionOf,
  revisionsPrefix,
} from "@slipway/batch-state";
import type { Operation } from "../operation.ts";
import { createOnce } from "../resources/create-once.ts";
import { checkOneOf, demand } from "../resources/input-checks.ts";
import { acceptJobDefinition } from "../resources/job-definition.ts";
import { namedArns, readPage } from "../resources/listing.ts";

export const registerJobDefinition: Operation<"RegisterJobDefinition"> = async (input, context) => {
  const definition = acceptJobDefinition(input);
  const name = definition.jobDefinitionName;
  const arn = await createOnce(context, input, async (tx) => {
    const revision = await nextRevision(tx, context.scope, name);
    const newArn = jobDefinitionArn(context.scope, name, revision);
    // A put of an unread record is guarded by its absence, so whoever loses a race takes the next number.
    tx.put(jobDefinitions, { ...definition, jobDefinitionArn: newArn, revision });
    return newArn;
  });
  return { jobDefinitionName: name, jobDefinitionArn: arn, revision: Number(revisionOf(arn)) };
};

export const describeJobDefinitions: Operation<"DescribeJobDefinitions"> = async (input, { store, scope }) => {
  const status = input.status || undefined;
  checkOneOf("status", status, ["ACTIVE", "INACTIVE"]);
  const reference = input.jobDefinitionName;
  const name = reference && (nameFromReference(reference, "batch", scope, "job-definition/") ?? reference);
  const listing = {
    collection: jobDefinitions,
    index: jobDefinitionsIndex(scope, status),
    prefix: name ? revisionsPrefix(name) : undefined,
    arns: namedArns("job-definition", scope, input.jobDefinitions),
  };
  const { items, nextToken } = await readPage(store, listing, input);
  // Definitions that were named did not come through the index, which applies these filters.
  const matching = items.filter(
    (item) => (!status || item.status === status) && (!name || item.jobDefinitionName === name),
  );
  return { jobDefinitions: matching, nextToken };
};

export const deregisterJobDefinition: Operation<"DeregisterJobDefinition"> = async (
  { jobDefinition },
  { store, scope },
) => {
  demand(revisionOf(jobDefinition) !== undefined, "jobDefinition must be name:revision, or an ARN with a revision.");
  const arn = resolveArn("job-definition", scope, jobDefinition);
  if (arn) {
    await store.update(jobDefinitions, arn, (current) =>
      current.status === "INACTIVE" ? current : { ...current, status: "INACTIVE" },
    );
  }
  return {};
};
