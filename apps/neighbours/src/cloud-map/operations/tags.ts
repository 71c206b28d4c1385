import { parseArn, refusal, type Scope } from "@slipway/aws-protocol";
import { findNamespace, findRegistry, namespaces, registries } from "@slipway/discovery-state";
import type { Store } from "@slipway/store";
import type { CloudMapOperation as Operation } from "../../operation.ts";
import { addTags, removeTags, type Tags } from "../../tags.ts";
import { invalid } from "../find.ts";

/** Gives the tags of the namespace or service, after `change`. */
function retag({ store, scope }: { store: Store; scope: Scope }, arn: string, change?: (tags: Tags) => Tags) {
  return store.transact(async (tx) => {
    if (!parseArn(arn)) throw invalid(`${arn} is not an ARN.`);
    const namespace = await findNamespace(tx, scope, arn);
    if (namespace)
      return (change ? tx.put(namespaces, { ...namespace, tags: change(namespace.tags) }) : namespace).tags;
    const registry = await findRegistry(tx, scope, arn);
    if (registry) return (change ? tx.put(registries, { ...registry, tags: change(registry.tags) }) : registry).tags;
    throw refusal("ResourceNotFoundException")(`The resource ${arn} does not exist.`);
  });
}

export const listTagsForResource: Operation<"ListTagsForResource"> = async ({ ResourceARN }, context) => ({
  Tags: await retag(context, ResourceARN),
});

export const tagResource: Operation<"TagResource"> = ({ ResourceARN, Tags }, context) =>
  retag(context, ResourceARN, (tags) => addTags(tags, Tags, invalid)).then(() => ({}));

export const untagResource: Operation<"UntagResource"> = ({ ResourceARN, TagKeys }, context) =>
  retag(context, ResourceARN, (tags) => removeTags(tags, TagKeys)).then(() => ({}));
