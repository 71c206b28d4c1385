import { isIPv4 } from "node:net";
import { AwsError, type Elb } from "@slipway/aws-protocol";
import { beginDrain, type Target, type TargetGroup, targetKey, targets, targetsIn } from "@slipway/balancer-state";
import { invalid } from "../errors.ts";
import { requireTargetGroup } from "../requests/find.ts";
import { TRAFFIC_PORT } from "../requests/health-check.ts";
import type { Operation } from "./operation.ts";

const MOST_TARGETS = 1_000;
/** RFC 1918's ranges and RFC 6598's. */
const PRIVATE_ADDRESS = /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.)/;

const REASONS: Record<Target["state"], Elb.TargetHealth> = {
  healthy: {},
  unhealthy: {},
  initial: { Reason: "Elb.InitialHealthChecking", Description: "Initial health checks in progress" },
  draining: { Reason: "Target.DeregistrationInProgress", Description: "Target deregistration is in progress" },
  unused: {
    Reason: "Target.NotInUse",
    Description: "Target group is not configured to receive traffic from the load balancer",
  },
};
const NOT_REGISTERED: Elb.TargetHealth = {
  State: "unused",
  Reason: "Target.NotRegistered",
  Description: "Target is not registered to the target group",
};

function checkId(id: string, { targetType }: TargetGroup, allowsLoopback: boolean): void {
  if (targetType === "instance") {
    if (!/^i-[\da-f]+$/.test(id)) throw invalid(`Instance ID '${id}' is not valid`);
  } else if (!isIPv4(id) || !(PRIVATE_ADDRESS.test(id) || (allowsLoopback && id === "127.0.0.1"))) {
    throw invalid(`The IP address '${id}' is not a valid private IPv4 address`);
  }
}

const describedBy =
  ({ Id, Port }: Elb.TargetDescription, group: TargetGroup) =>
  ({ id, port }: Target) =>
    id === Id && port === (Port ?? group.port);

export const registerTargets: Operation<"RegisterTargets"> = (input, { store, scope, settings }) =>
  store.transact(async (tx) => {
    const group = await requireTargetGroup(tx, scope, input.TargetGroupArn);
    const registered = await tx.all(targets, targetsIn(group.arn));
    if (registered.length + input.Targets.length > MOST_TARGETS) {
      throw new AwsError("TooManyTargets", `A target group can have at most ${MOST_TARGETS} targets`);
    }
    for (const sent of input.Targets) {
      // On the process runtime that is every task's address.
      checkId(sent.Id, group, settings.runtime === "process");
      if (registered.filter(describedBy(sent, group)).some(({ state }) => state !== "draining")) continue;
      const target: Target = { groupArn: group.arn, id: sent.Id, port: sent.Port ?? group.port, state: "initial" };
      await tx.get(targets, targetKey(target));
      tx.put(targets, target);
    }
    return {};
  });

export const deregisterTargets: Operation<"DeregisterTargets"> = (input, { store, scope }) =>
  store.transact(async (tx) => {
    const group = await requireTargetGroup(tx, scope, input.TargetGroupArn);
    const registered = await tx.all(targets, targetsIn(group.arn));
    for (const target of input.Targets.flatMap((sent) => registered.filter(describedBy(sent, group)))) {
      tx.put(targets, beginDrain(target, group, tx.nowMs));
    }
    return {};
  });

export const describeTargetHealth: Operation<"DescribeTargetHealth"> = async (input, { store, scope, dataPlane }) => {
  const group = await requireTargetGroup(store, scope, input.TargetGroupArn);
  const registered = await store.all(targets, targetsIn(group.arn));
  await dataPlane.catchUpWith(registered);
  const toWire = ({ id, port, state, failure }: Target): Elb.TargetHealthDescription => ({
    Target: { Id: id, Port: port },
    HealthCheckPort: group.healthCheck.port === TRAFFIC_PORT ? String(port) : group.healthCheck.port,
    TargetHealth: {
      State: state,
      ...REASONS[state],
      ...(state === "unhealthy" && { Reason: failure?.reason, Description: failure?.description }),
    },
  });
  const asked = input.Targets?.map((sent) => {
    const target = registered.find(describedBy(sent, group));
    return target ? toWire(target) : { Target: { Port: group.port, ...sent }, TargetHealth: NOT_REGISTERED };
  });
  return { TargetHealthDescriptions: asked?.length ? asked : registered.map(toWire) };
};
