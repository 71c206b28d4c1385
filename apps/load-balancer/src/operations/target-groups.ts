import { AwsError, type Elb, formatArn, type Scope } from "@slipway/aws-protocol";
import {
  balancers,
  balancersIn,
  ROUTING_CHANGED,
  removeTarget,
  type TargetGroup,
  targetGroupArnsOf,
  targetGroups,
  targetGroupsIn,
  targets,
  targetsIn,
} from "@slipway/balancer-state";
import type { Reader } from "@slipway/store";
import { invalid, unsupported } from "../errors.ts";
import { findTargetGroup, named, pageOf, requireBalancer, requireTargetGroup } from "../requests/find.ts";
import { changeHealthCheck, defaultHealthCheck } from "../requests/health-check.ts";
import { checkName, newResourceId, withTags } from "../requests/identity.ts";
import { carriesHttp, checkIsBuilt } from "../requests/protocols.ts";
import type { Operation } from "./operation.ts";

const MOST_TARGET_GROUPS = 3_000;

async function toWire(reader: Reader, scope: Scope, groups: TargetGroup[]): Promise<Elb.TargetGroup[]> {
  const users = (await reader.all(balancers, balancersIn(scope))).map((each) => ({
    arn: each.arn,
    groupArns: targetGroupArnsOf(each),
  }));
  return groups.map(({ arn, healthCheck: check, ...group }) => ({
    TargetGroupArn: arn,
    TargetGroupName: group.name,
    Protocol: group.protocol,
    ProtocolVersion: carriesHttp(group.protocol) ? "HTTP1" : undefined,
    Port: group.port,
    VpcId: group.vpcId,
    TargetType: group.targetType,
    IpAddressType: "ipv4",
    HealthCheckEnabled: true,
    HealthCheckProtocol: check.protocol,
    HealthCheckPort: check.port,
    HealthCheckPath: check.path,
    HealthCheckIntervalSeconds: check.intervalSeconds,
    HealthCheckTimeoutSeconds: check.timeoutSeconds,
    HealthyThresholdCount: check.healthyThreshold,
    UnhealthyThresholdCount: check.unhealthyThreshold,
    Matcher: check.successCodes ? { HttpCode: check.successCodes } : undefined,
    LoadBalancerArns: users.filter(({ groupArns }) => groupArns.has(arn)).map((user) => user.arn),
  }));
}

function readSettings(input: Elb.CreateTargetGroupInput) {
  const { Name: name, Protocol: protocol, Port: port, VpcId: vpcId, TargetType: targetType = "instance" } = input;
  checkName("Target group", name);
  if (targetType === "lambda" || targetType === "alb") throw unsupported(`target groups of type ${targetType}`);
  if (!protocol) throw invalid("A protocol must be specified");
  if (!port) throw invalid("A port must be specified");
  if (!vpcId) throw invalid("A VPC ID must be specified");
  checkIsBuilt(protocol);
  // Terraform sends an empty one for the default.
  const ProtocolVersion = input.ProtocolVersion || "HTTP1";
  if (ProtocolVersion.toUpperCase() !== "HTTP1") throw unsupported(`the protocol version ${ProtocolVersion}`);
  if (input.IpAddressType === "ipv6") throw unsupported("IPv6 targets");
  if (input.TargetControlPort) throw unsupported("a target control port");
  const healthCheck = changeHealthCheck(defaultHealthCheck(protocol), protocol, input);
  return { name, protocol, port, vpcId, targetType, healthCheck };
}

export const createTargetGroup: Operation<"CreateTargetGroup"> = async (input, { store, scope }) => {
  const settings = readSettings(input);
  const { name } = settings;
  const identityOf = ({ protocol, port, vpcId, targetType, healthCheck }: typeof settings) =>
    JSON.stringify([protocol, port, vpcId, targetType, healthCheck]);
  const group = await store.transact(async (tx) => {
    const count = await tx.guardedSize(targetGroupsIn(scope));
    const existing = (await tx.all(targetGroups, targetGroupsIn(scope))).find((each) => each.name === name);
    if (existing && identityOf(existing) === identityOf(settings)) return existing;
    if (existing) {
      const message = `A target group with the same name '${name}' exists, but with different settings`;
      throw new AwsError("DuplicateTargetGroupName", message);
    }
    if (count >= MOST_TARGET_GROUPS) {
      throw new AwsError("TooManyTargetGroups", `A region can have at most ${MOST_TARGET_GROUPS} target groups`);
    }
    const arn = formatArn("elasticloadbalancing", scope, `targetgroup/${name}/${newResourceId(store)}`);
    return tx.put(targetGroups, { ...settings, arn, tags: withTags([], input.Tags), attributes: {} });
  });
  return { TargetGroups: await toWire(store, scope, [group]) };
};

export const modifyTargetGroup: Operation<"ModifyTargetGroup"> = async (input, { store, scope }) => {
  const group = await store.transact(async (tx) => {
    const current = await requireTargetGroup(tx, scope, input.TargetGroupArn);
    const healthCheck = changeHealthCheck(current.healthCheck, current.protocol, input);
    return tx.put(targetGroups, { ...current, healthCheck });
  });
  return { TargetGroups: await toWire(store, scope, [group]) };
};

export const deleteTargetGroup: Operation<"DeleteTargetGroup"> = ({ TargetGroupArn: arn }, { store, scope }) =>
  store.transact(async (tx) => {
    const group = await findTargetGroup(tx, scope, arn);
    if (!group) return {};
    if ((await tx.all(balancers, balancersIn(scope))).some((balancer) => targetGroupArnsOf(balancer).has(arn))) {
      throw new AwsError("ResourceInUse", `Target group '${arn}' is currently in use by a listener or a rule`);
    }
    await tx.guardedSize(targetsIn(arn));
    for (const target of await tx.all(targets, targetsIn(arn))) removeTarget(tx, target);
    tx.delete(targetGroups, group);
    tx.wake(ROUTING_CHANGED.queue, ROUTING_CHANGED.id);
    return {};
  });

export const describeTargetGroups: Operation<"DescribeTargetGroups"> = async (input, { store, scope }) => {
  const { LoadBalancerArn: balancerArn, TargetGroupArns: asked = [], Names: names = [] } = input;
  if ([balancerArn, asked.length, names.length].filter(Boolean).length > 1) {
    throw invalid("Only one of a load balancer ARN, target group ARNs and target group names can be specified");
  }
  const arns = balancerArn ? [...targetGroupArnsOf(await requireBalancer(store, scope, balancerArn))] : asked;
  const found =
    balancerArn || arns.length > 0
      ? await Promise.all(arns.map((arn) => requireTargetGroup(store, scope, arn)))
      : named(await store.all(targetGroups, targetGroupsIn(scope)), names, "targetgroup");
  const { items, NextMarker } = pageOf(found, ({ name }) => name, input);
  return { TargetGroups: await toWire(store, scope, items), NextMarker };
};
