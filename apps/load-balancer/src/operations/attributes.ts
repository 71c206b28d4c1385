import { balancers, targetGroups, withListener } from "@slipway/balancer-state";
import { changeAttributes, listAttributes } from "../requests/attributes.ts";
import { requireBalancer, requireListener, requireTargetGroup } from "../requests/find.ts";
import type { Operation } from "./operation.ts";

export const describeLoadBalancerAttributes: Operation<"DescribeLoadBalancerAttributes"> = async (input, context) => ({
  Attributes: listAttributes(await requireBalancer(context.store, context.scope, input.LoadBalancerArn)),
});

export const describeTargetGroupAttributes: Operation<"DescribeTargetGroupAttributes"> = async (input, context) => ({
  Attributes: listAttributes(await requireTargetGroup(context.store, context.scope, input.TargetGroupArn)),
});

export const describeListenerAttributes: Operation<"DescribeListenerAttributes"> = async (input, context) => ({
  Attributes: listAttributes((await requireListener(context.store, context.scope, input.ListenerArn)).listener),
});

export const modifyLoadBalancerAttributes: Operation<"ModifyLoadBalancerAttributes"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const balancer = await requireBalancer(tx, scope, input.LoadBalancerArn);
    const attributes = changeAttributes(balancer, input.Attributes);
    return { Attributes: listAttributes(tx.put(balancers, { ...balancer, attributes })) };
  });

export const modifyTargetGroupAttributes: Operation<"ModifyTargetGroupAttributes"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const group = await requireTargetGroup(tx, scope, input.TargetGroupArn);
    const attributes = changeAttributes(group, input.Attributes);
    return { Attributes: listAttributes(tx.put(targetGroups, { ...group, attributes })) };
  });

export const modifyListenerAttributes: Operation<"ModifyListenerAttributes"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const { balancer, listener } = await requireListener(tx, scope, input.ListenerArn);
    const changed = { ...listener, attributes: changeAttributes(listener, input.Attributes) };
    tx.put(balancers, withListener(balancer, changed));
    return { Attributes: listAttributes(changed) };
  });
