import { parseArn, type Scope, sameScope } from "@slipway/aws-protocol";
import type { Store } from "@slipway/store";
import type { EventsOperation } from "../../operation.ts";
import { addTags, removeTags, type Tags } from "../../tags.ts";
import { buses, findBus, invalid, notFound, rules } from "../rule.ts";

/** Gives the tags of the rule or bus, after `change`. */
function retag(
  { store, scope }: { store: Store; scope: Scope },
  reference: string,
  change?: (tags: Tags) => Tags,
): Promise<Tags> {
  return store.transact(async (tx) => {
    const arn = parseArn(reference);
    if (!arn) throw invalid(`${reference} is not an ARN.`);
    const rule = sameScope(arn, scope) ? await tx.get(rules, reference) : undefined;
    if (rule) return (change ? tx.put(rules, { ...rule, tags: change(rule.tags) }) : rule).tags;
    const bus = await findBus(tx, scope, reference);
    if (bus) return (change ? tx.put(buses, { ...bus, tags: change(bus.tags) }) : bus).tags;
    throw notFound(`The resource ${reference} does not exist.`);
  });
}

export const listTagsForResource: EventsOperation<"ListTagsForResource"> = async ({ ResourceARN }, context) => ({
  Tags: await retag(context, ResourceARN),
});

export const tagResource: EventsOperation<"TagResource"> = async ({ ResourceARN, Tags }, context) => {
  await retag(context, ResourceARN, (tags) => addTags(tags, Tags, invalid));
  return {};
};

export const untagResource: EventsOperation<"UntagResource"> = async ({ ResourceARN, TagKeys }, context) => {
  await retag(context, ResourceARN, (tags) => removeTags(tags, TagKeys));
  return {};
};
