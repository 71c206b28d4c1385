import { AwsError, type Caller, type StepFunctions } from "@slipway/aws-protocol";
import type { Collection } from "@slipway/store";
import { readArn } from "../arns.ts";
import type { Operation, StepFunctionsContext } from "../operation.ts";
import { activities, machines } from "../records/state-machine.ts";
import { addTags } from "./shared.ts";

type Tags = StepFunctions.Tag[];

async function changeTags(arn: string, { store, scope }: StepFunctionsContext & Caller, change?: (tags: Tags) => Tags) {
  readArn(arn, scope, "stateMachine", "activity");
  const collection: Collection<{ tags: Tags }> = arn.split(":")[5] === "activity" ? activities : machines;
  const found = await store.update(collection, arn, (record) =>
    change ? { ...record, tags: change(record.tags) } : record,
  );
  if (!found)
    throw new AwsError("ResourceNotFound", `Resource not found: '${arn}'`, { members: { resourceName: arn } });
  return found.tags;
}

export const listTagsForResource: Operation<"ListTagsForResource"> = async ({ resourceArn }, context) => ({
  tags: await changeTags(resourceArn, context),
});

export const tagResource: Operation<"TagResource"> = async ({ resourceArn, tags }, context) => {
  await changeTags(resourceArn, context, (current) => addTags(current, tags));
  return {};
};

export const untagResource: Operation<"UntagResource"> = async ({ resourceArn, tagKeys }, context) => {
  await changeTags(resourceArn, context, (current) => current.filter(({ key = "" }) => !tagKeys.includes(key)));
  return {};
};
