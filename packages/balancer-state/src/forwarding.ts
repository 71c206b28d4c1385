import type { Elb } from "@slipway/aws-protocol";
import { type Balancer, type Listener, type Rule, rulesOf, withListener, withRule } from "./balancer.ts";

/** By target group's ARN. Empty for an action that does not forward. */
export function weightsOf({ ForwardConfig }: Elb.Action): Map<string, number> {
  const groups = ForwardConfig?.TargetGroups ?? [];
  return new Map(groups.map(({ TargetGroupArn = "", Weight = 1 }) => [TargetGroupArn, Weight]));
}

/** As AWS gives it back, which names a lone target group twice. */
export function forwardingTo(action: Elb.Action, weights: Map<string, number>): Elb.Action {
  const TargetGroups = Array.from(weights, ([TargetGroupArn, Weight]) => ({ TargetGroupArn, Weight }));
  const TargetGroupStickinessConfig = { Enabled: false, ...action.ForwardConfig?.TargetGroupStickinessConfig };
  return {
    Type: "forward",
    Order: action.Order,
    TargetGroupArn: weights.size === 1 ? TargetGroups[0]?.TargetGroupArn : undefined,
    ForwardConfig: { TargetGroups, TargetGroupStickinessConfig },
  };
}

export function targetGroupArnsOf({ listeners }: Balancer): Set<string> {
  return new Set(listeners.flatMap(rulesOf).flatMap(({ action }) => [...weightsOf(action).keys()]));
}

/** A listener's ARN stands for its default rule. */
export function findRule(balancer: Balancer, arn: string): { listener: Listener; rule: Rule } | undefined {
  for (const listener of balancer.listeners) {
    const rule = listener.arn === arn ? listener.defaultRule : rulesOf(listener).find((each) => each.arn === arn);
    if (rule) return { listener, rule };
  }
  return undefined;
}

/** Has a rule forward by these weights. One that already sends all to the only group with a weight stays as it is. */
export function withWeights(balancer: Balancer, ruleArn: string, weights: Map<string, number>): Balancer {
  const found = findRule(balancer, ruleArn);
  if (!found) return balancer;
  const { listener, rule } = found;
  const current = weightsOf(rule.action);
  const served = (each: Map<string, number>) => [...each].flatMap(([arn, weight]) => (weight > 0 ? arn : []));
  const [now, wanted] = [served(current), served(weights)];
  const hasAll = [...weights.keys()].every((arn) => current.has(arn));
  if (hasAll && now.length === 1 && now.join() === wanted.join()) return balancer;
  return withListener(balancer, withRule(listener, { ...rule, action: forwardingTo(rule.action, weights) }));
}
