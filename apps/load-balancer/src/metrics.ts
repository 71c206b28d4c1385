import { formatArn } from "@slipway/aws-protocol";
import { balancers, balancersIn, targetGroupArnsOf, targets, targetsIn, trafficTotals } from "@slipway/balancer-state";
import type { MetricSample, SampleMetrics } from "@slipway/service";

const ANSWERED = /^HTTPCode_Target_/;

const count = (name: string, value: number) => ({ name, unit: "Count" as const, values: [value] });

/** For a balancer, a target group, or both together. */
export const sampleTraffic: SampleMetrics = async ({ scope, dimensions, totalsBefore }, { store }) => {
  const { LoadBalancer, TargetGroup, ...others } = dimensions;
  if (Object.keys(others).length > 0 || !(LoadBalancer || TargetGroup)) return undefined;
  const groupArn = TargetGroup && formatArn("elasticloadbalancing", scope, TargetGroup);
  const balancer = (await store.all(balancers, balancersIn(scope))).find(
    (each) =>
      (!LoadBalancer || each.arn.endsWith(`:loadbalancer/${LoadBalancer}`)) &&
      (!groupArn || targetGroupArnsOf(each).has(groupArn)),
  );
  if (!balancer) return undefined;

  const totals: Record<string, number> = balancer.type === "application" ? { RequestCount: 0 } : { NewFlowCount: 0 };
  for (const [arn, named] of Object.entries((await store.get(trafficTotals, balancer.arn))?.counts ?? {})) {
    if (groupArn && arn !== groupArn) continue;
    for (const [name, total] of Object.entries(named)) totals[name] = (totals[name] ?? 0) + total;
  }
  const since = Object.entries(totalsBefore ? totals : {}).map(
    ([name, total]) => [name, total - (totalsBefore?.[name] ?? 0)] as const,
  );
  const { TargetResponseTime: seconds = 0, ...counts } = Object.fromEntries(since);
  // As on AWS, a minute with none of some status has no data point for it.
  const reported = Object.entries(counts).filter(([name, value]) => value > 0 || !name.startsWith("HTTP"));
  const metrics: MetricSample["metrics"] = reported.map(([name, value]) => count(name, value));
  const answered = reported.reduce((sum, [name, value]) => sum + (ANSWERED.test(name) ? value : 0), 0);
  if (answered > 0) metrics.push({ name: "TargetResponseTime", unit: "Seconds", values: [seconds / answered] });
  if (!groupArn) return { metrics, totals };

  const registered = await store.all(targets, targetsIn(groupArn));
  const inState = (state: string) => registered.filter((target) => target.state === state).length;
  metrics.push(count("HealthyHostCount", inState("healthy")), count("UnHealthyHostCount", inState("unhealthy")));
  if (counts.RequestCount !== undefined) {
    metrics.push(count("RequestCountPerTarget", counts.RequestCount / Math.max(1, inState("healthy"))));
  }
  return { metrics, totals };
};
