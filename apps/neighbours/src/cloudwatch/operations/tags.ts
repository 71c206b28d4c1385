import { nameFromReference, parseArn, refusal, type Scope } from "@slipway/aws-protocol";
import type { Store } from "@slipway/store";
import type { CloudWatchOperation as Operation } from "../../operation.ts";
import { addTags, removeTags, type Tags } from "../../tags.ts";
import { alarms } from "../alarms/alarm.ts";
import { badValue } from "../errors.ts";

/** Gives the alarm's tags, after `change`. */
function retag({ store, scope }: { store: Store; scope: Scope }, arn: string, change?: (tags: Tags) => Tags) {
  return store.transact(async (tx) => {
    const isOurs = parseArn(arn) && nameFromReference(arn, "cloudwatch", scope, "alarm:");
    const alarm = isOurs ? await tx.get(alarms, arn) : undefined;
    if (!alarm) throw refusal("ResourceNotFoundException", 404)(`The resource ${arn} does not exist.`);
    return (change ? tx.put(alarms, { ...alarm, tags: change(alarm.tags) }) : alarm).tags;
  });
}

export const listTagsForResource: Operation<"ListTagsForResource"> = async (input, context) => ({
  Tags: await retag(context, input.ResourceARN),
});

export const tagResource: Operation<"TagResource"> = (input, context) =>
  retag(context, input.ResourceARN, (tags) => addTags(tags, input.Tags, badValue)).then(() => ({}));

export const untagResource: Operation<"UntagResource"> = (input, context) =>
  retag(context, input.ResourceARN, (tags) => removeTags(tags, input.TagKeys)).then(() => ({}));
