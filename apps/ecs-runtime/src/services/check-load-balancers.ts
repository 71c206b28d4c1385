import { type Ecs, parseArn, sameScope, scopeOfArn } from "@slipway/aws-protocol";
import {
  balancerArnOf,
  balancers,
  balancersIn,
  findRule,
  targetGroupArnsOf,
  targetGroups,
  weightsOf,
} from "@slipway/balancer-state";
import { type Deployment, type RevisionSpec, type Service, targetGroupsOf } from "@slipway/ecs-state";
import type { Reader } from "@slipway/store";
import { invalid } from "../input-checks.ts";

async function ruleAt(reader: Reader, arn: string) {
  const balancer = await reader.get(balancers, balancerArnOf(arn));
  return balancer && findRule(balancer, arn)?.rule;
}

/** Refuses load balancers that could never bring the service's tasks a request. */
export async function checkLoadBalancers(
  reader: Reader,
  { arn: serviceArn, settings }: Service,
  { loadBalancers }: RevisionSpec,
  { networkMode = "bridge" }: Ecs.TaskDefinition,
): Promise<void> {
  const scope = scopeOfArn(serviceArn);
  const isOurs = (arn: string) => parseArn(arn) && sameScope(scopeOfArn(arn), scope);
  async function checkGroup(arn: string): Promise<void> {
    const group = isOurs(arn) ? await reader.get(targetGroups, arn) : undefined;
    if (!group)
      throw invalid(
        `Unable to assume role and validate the specified targetGroupArn. The target group ${arn} does not exist.`,
      );
    if ((group.targetType === "ip") === (networkMode === "awsvpc")) return;
    throw invalid(
      `The provided target group ${arn} has target type ${group.targetType}, which is incompatible with the ${networkMode} network mode specified in the task definition.`,
    );
  }

  for (const { targetGroupArn: arn, containerName, containerPort, advancedConfiguration } of loadBalancers) {
    if (!arn) throw invalid("A load balancer needs a targetGroupArn. Slipway has no Classic Load Balancers.");
    if (!containerName || !containerPort) throw invalid("A load balancer needs a containerName and a containerPort.");
    await checkGroup(arn);
    const { strategy = "ROLLING" } = settings.deploymentConfiguration;
    if (!advancedConfiguration) {
      if (strategy !== "ROLLING")
        throw invalid(`The ${strategy} strategy needs an advancedConfiguration for each load balancer.`);
      if ((await reader.all(balancers, balancersIn(scope))).some((each) => targetGroupArnsOf(each).has(arn))) continue;
      throw invalid(`The target group with targetGroupArn ${arn} does not have an associated load balancer.`);
    }
    const { alternateTargetGroupArn: alternate, productionListenerRule, testListenerRule } = advancedConfiguration;
    if (!alternate || alternate === arn || !productionListenerRule) {
      throw invalid(
        "An advancedConfiguration needs a productionListenerRule, and another target group as its alternateTargetGroupArn.",
      );
    }
    await checkGroup(alternate);
    for (const ruleArn of [productionListenerRule, ...(testListenerRule ? [testListenerRule] : [])]) {
      const rule = isOurs(ruleArn) ? await ruleAt(reader, ruleArn) : undefined;
      if (!rule) throw invalid(`The listener rule ${ruleArn} does not exist.`);
      if ([arn, alternate].some((each) => weightsOf(rule.action).has(each))) continue;
      throw invalid(`The listener rule ${ruleArn} forwards to neither ${arn} nor ${alternate}.`);
    }
  }
}

/** Of each pair of target groups, picks the one that serves, or for a deployment that shifts traffic the other one. */
export async function chooseTargetGroups(
  reader: Reader,
  deployment: Deployment,
  { blue, shiftsTraffic }: { blue?: Deployment; shiftsTraffic: boolean },
): Promise<Deployment> {
  const { loadBalancers } = deployment.spec;
  if (!loadBalancers.some(({ advancedConfiguration }) => advancedConfiguration)) return deployment;
  const blueArns = blue ? targetGroupsOf(blue).map(({ groupArn }) => groupArn) : [];
  const chosen = loadBalancers.map(async ({ targetGroupArn: first = "", advancedConfiguration }) => {
    const { alternateTargetGroupArn: second, productionListenerRule = "" } = advancedConfiguration ?? {};
    if (!second) return first;
    const rule = await ruleAt(reader, productionListenerRule);
    const weightOf = (arn: string) => (rule && weightsOf(rule.action).get(arn)) ?? 0;
    // In the midst of another shift, the weights do not say where the last good deployment is.
    const serving =
      [first, second].find((arn) => blueArns.includes(arn)) ?? (weightOf(second) > weightOf(first) ? second : first);
    const idle = serving === first ? second : first;
    return shiftsTraffic ? idle : serving;
  });
  return { ...deployment, targetGroupArns: await Promise.all(chosen) };
}
