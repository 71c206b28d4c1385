import type { Elb, Scope } from "@slipway/aws-protocol";
import { balancers, targetGroups, withListener, withRule } from "@slipway/balancer-state";
import type { Transaction } from "@slipway/store";
import { isOfKind, requireBalancer, requireListener, requireRule, requireTargetGroup } from "../requests/find.ts";
import { withTags } from "../requests/identity.ts";
import type { Operation } from "./operation.ts";

interface Taggable {
  tags: Elb.Tag[];
  save(tags: Elb.Tag[]): void;
}

async function requireTaggable(tx: Transaction, scope: Scope, arn: string): Promise<Taggable> {
  if (isOfKind(arn, "targetgroup")) {
    const group = await requireTargetGroup(tx, scope, arn);
    return { tags: group.tags, save: (tags) => tx.put(targetGroups, { ...group, tags }) };
  }
  if (isOfKind(arn, "listener")) {
    const { balancer, listener } = await requireListener(tx, scope, arn);
    return { tags: listener.tags, save: (tags) => tx.put(balancers, withListener(balancer, { ...listener, tags })) };
  }
  if (isOfKind(arn, "listener-rule")) {
    const { balancer, listener, rule } = await requireRule(tx, scope, arn);
    const save = (tags: Elb.Tag[]) => tx.put(balancers, withListener(balancer, withRule(listener, { ...rule, tags })));
    return { tags: rule.tags, save };
  }
  const balancer = await requireBalancer(tx, scope, arn);
  return { tags: balancer.tags, save: (tags) => tx.put(balancers, { ...balancer, tags }) };
}

export const addTags: Operation<"AddTags"> = ({ ResourceArns, Tags }, { store, scope }) =>
  store.transact(async (tx) => {
    for (const arn of ResourceArns) {
      const { tags, save } = await requireTaggable(tx, scope, arn);
      save(withTags(tags, Tags));
    }
    return {};
  });

export const removeTags: Operation<"RemoveTags"> = ({ ResourceArns, TagKeys }, { store, scope }) =>
  store.transact(async (tx) => {
    for (const arn of ResourceArns) {
      const { tags, save } = await requireTaggable(tx, scope, arn);
      save(tags.filter(({ Key }) => !TagKeys.includes(Key)));
    }
    return {};
  });

export const describeTags: Operation<"DescribeTags"> = ({ ResourceArns }, { store, scope }) =>
  store.transact(async (tx) => {
    const describe = async (arn: string) => ({ ResourceArn: arn, Tags: (await requireTaggable(tx, scope, arn)).tags });
    return { TagDescriptions: await Promise.all(ResourceArns.map(describe)) };
  });
