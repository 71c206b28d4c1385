import { AwsError, pageOfList, parseArn, type Scope, sameScope } from "@slipway/aws-protocol";
import { balancerArnOf, balancers, findRule, targetGroups } from "@slipway/balancer-state";
import type { Reader } from "@slipway/store";
import { invalid } from "../errors.ts";

const KINDS = {
  loadbalancer: { noun: "load balancer", code: "LoadBalancerNotFound" },
  targetgroup: { noun: "target group", code: "TargetGroupNotFound" },
  listener: { noun: "listener", code: "ListenerNotFound" },
  "listener-rule": { noun: "rule", code: "RuleNotFound" },
};
const LARGEST_PAGE = 400;

export type Kind = keyof typeof KINDS;

export const missing = (kind: Kind) => new AwsError(KINDS[kind].code, `One or more ${KINDS[kind].noun}s not found`);

export const isOfKind = (arn: string, kind: Kind) => parseArn(arn)?.resource.startsWith(`${kind}/`) ?? false;

/** Refuses what is no ARN of this kind. */
function isInScope(arn: string, kind: Kind, scope: Scope): boolean {
  const parsed = parseArn(arn);
  if (!parsed || !isOfKind(arn, kind)) throw invalid(`'${arn}' is not a valid ${KINDS[kind].noun} ARN`);
  return sameScope(parsed, scope);
}

function required<T>(found: T | undefined, kind: Kind): T {
  if (found === undefined) throw missing(kind);
  return found;
}

export const findBalancer = async (reader: Reader, scope: Scope, arn: string) =>
  isInScope(arn, "loadbalancer", scope) ? reader.get(balancers, arn) : undefined;

export const findTargetGroup = async (reader: Reader, scope: Scope, arn: string) =>
  isInScope(arn, "targetgroup", scope) ? reader.get(targetGroups, arn) : undefined;

export const requireBalancer = async (reader: Reader, scope: Scope, arn: string) =>
  required(await findBalancer(reader, scope, arn), "loadbalancer");

export const requireTargetGroup = async (reader: Reader, scope: Scope, arn: string) =>
  required(await findTargetGroup(reader, scope, arn), "targetgroup");

async function requirePart(reader: Reader, scope: Scope, arn: string, kind: Kind) {
  const balancer = isInScope(arn, kind, scope) ? await reader.get(balancers, balancerArnOf(arn)) : undefined;
  const found = balancer && findRule(balancer, arn);
  return required(found && { balancer, ...found }, kind);
}

export const requireListener = (reader: Reader, scope: Scope, arn: string) =>
  requirePart(reader, scope, arn, "listener");

export const requireRule = (reader: Reader, scope: Scope, arn: string) =>
  requirePart(reader, scope, arn, "listener-rule");

/** Those with these names, or all if none is given. */
export function named<T extends { name: string }>(all: T[], names: string[] | undefined, kind: Kind): T[] {
  if (!names?.length) return all;
  return names.map((name) =>
    required(
      all.find((each) => each.name === name),
      kind,
    ),
  );
}

export function pageOf<T>(list: T[], keyOf: (item: T) => string, request: { Marker?: string; PageSize?: number }) {
  const page = { limit: request.PageSize ?? LARGEST_PAGE, token: request.Marker, refuse: invalid };
  const { items, nextToken } = pageOfList(list, keyOf, page);
  return { items, NextMarker: nextToken };
}
