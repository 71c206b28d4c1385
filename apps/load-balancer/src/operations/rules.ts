import { AwsError, type Elb } from "@slipway/aws-protocol";
import {
  type Balancer,
  balancers,
  type Listener,
  type Rule,
  rulesOf,
  withListener,
  withRule,
} from "@slipway/balancer-state";
import { sortableNumber, type Transaction } from "@slipway/store";
import { invalid, notPermitted, unsupported } from "../errors.ts";
import { readActions } from "../requests/actions.ts";
import { readConditions } from "../requests/conditions.ts";
import { pageOf, requireListener, requireRule } from "../requests/find.ts";
import { newResourceId, withTags } from "../requests/identity.ts";
import type { Operation } from "./operation.ts";

const MOST_RULES = 100;

const toWire = ({ arn, priority, conditions, action }: Rule): Elb.Rule => ({
  RuleArn: arn,
  Priority: String(priority ?? "default"),
  Conditions: conditions,
  Actions: [action],
  IsDefault: priority === undefined,
});

function checkPriorities({ rules }: Listener): void {
  const clash = rules.find(({ priority }, i) => priority === rules[i + 1]?.priority);
  if (clash) throw new AwsError("PriorityInUse", `Priority '${clash.priority}' is currently in use`);
}

function checkIsNotDefault({ arn, priority }: Rule, verb: string): void {
  if (priority === undefined) throw notPermitted(`Default rule '${arn}' cannot be ${verb}`);
}

function saveRule(tx: Transaction, balancer: Balancer, listener: Listener, rule: Rule) {
  const changed = withRule(listener, rule);
  checkPriorities(changed);
  tx.put(balancers, withListener(balancer, changed));
  return { Rules: [toWire(rule)] };
}

export const createRule: Operation<"CreateRule"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const { balancer, listener } = await requireListener(tx, scope, input.ListenerArn);
    if (balancer.type !== "application") throw invalid("Rules are supported only for application load balancers");
    if (input.Transforms?.length) throw unsupported("rule transforms");
    if (balancer.listeners.flatMap(({ rules }) => rules).length >= MOST_RULES) {
      throw new AwsError("TooManyRules", `A load balancer can have at most ${MOST_RULES} rules`);
    }
    return saveRule(tx, balancer, listener, {
      arn: `${listener.arn.replace(":listener/", ":listener-rule/")}/${newResourceId(store)}`,
      priority: input.Priority,
      conditions: readConditions(input.Conditions),
      action: await readActions(tx, input.Actions, balancer, listener.protocol),
      tags: withTags([], input.Tags),
    });
  });

export const modifyRule: Operation<"ModifyRule"> = ({ RuleArn, Conditions, Actions, Transforms }, { store, scope }) =>
  store.transact(async (tx) => {
    const { balancer, listener, rule } = await requireRule(tx, scope, RuleArn);
    checkIsNotDefault(rule, "modified");
    if (Transforms?.length) throw unsupported("rule transforms");
    return saveRule(tx, balancer, listener, {
      ...rule,
      conditions: Conditions?.length ? readConditions(Conditions) : rule.conditions,
      action: Actions?.length ? await readActions(tx, Actions, balancer, listener.protocol) : rule.action,
    });
  });

export const setRulePriorities: Operation<"SetRulePriorities"> = ({ RulePriorities }, { store, scope }) =>
  store.transact(async (tx) => {
    const Rules: Elb.Rule[] = [];
    // Checked at the end, so that two rules can change places.
    const changed = new Map<string, Listener>();
    for (const { RuleArn = "", Priority: priority } of RulePriorities) {
      const { balancer, listener: before, rule } = await requireRule(tx, scope, RuleArn);
      checkIsNotDefault(rule, "given a priority");
      if (priority === undefined) throw invalid("A priority must be specified");
      const listener = withRule(before, { ...rule, priority });
      tx.put(balancers, withListener(balancer, listener));
      changed.set(listener.arn, listener);
      Rules.push(toWire({ ...rule, priority }));
    }
    changed.forEach(checkPriorities);
    return { Rules };
  });

export const deleteRule: Operation<"DeleteRule"> = ({ RuleArn }, { store, scope }) =>
  store.transact(async (tx) => {
    const { balancer, listener, rule } = await requireRule(tx, scope, RuleArn);
    checkIsNotDefault(rule, "deleted");
    tx.put(balancers, withListener(balancer, { ...listener, rules: listener.rules.filter((each) => each !== rule) }));
    return {};
  });

export const describeRules: Operation<"DescribeRules"> = async (input, { store, scope }) => {
  const { ListenerArn: listenerArn, RuleArns: arns = [] } = input;
  if (!listenerArn === (arns.length === 0)) throw invalid("You must specify either rule ARNs or a listener ARN");
  const found = listenerArn
    ? rulesOf((await requireListener(store, scope, listenerArn)).listener)
    : await Promise.all(arns.map(async (arn) => (await requireRule(store, scope, arn)).rule));
  const { items, NextMarker } = pageOf(found, ({ priority = Infinity, arn }) => sortableNumber(priority) + arn, input);
  return { Rules: items.map(toWire), NextMarker };
};
