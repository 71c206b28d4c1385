import { AwsError, type Elb, rangeCheck, scopeOfArn } from "@slipway/aws-protocol";
import {
  type Balancer,
  balancers,
  balancersIn,
  forwardingTo,
  targetGroupArnsOf,
  weightsOf,
} from "@slipway/balancer-state";
import type { Transaction } from "@slipway/store";
import { invalid, invalidAction, unsupported } from "../errors.ts";
import { requireTargetGroup } from "./find.ts";
import { isPort } from "./health-check.ts";
import { carriesHttp } from "./protocols.ts";

const MOST_TARGET_GROUPS = 5;
const CONTENT_TYPES = ["text/plain", "text/css", "text/html", "application/javascript", "application/json"];
const KEEP_URL = { Protocol: "#{protocol}", Port: "#{port}", Host: "#{host}", Path: "/#{path}", Query: "#{query}" };

const checkRange = rangeCheck(invalid);

/** Checks a rule's actions, and gives the one that routes, with AWS's defaults. */
export async function readActions(
  tx: Transaction,
  actions: Elb.Action[],
  balancer: Balancer,
  protocol: Elb.ProtocolEnum,
): Promise<Elb.Action> {
  const guard = actions.find(({ Type }) => Type.startsWith("authenticate-") || Type === "jwt-validation");
  if (guard) throw unsupported(`the ${guard.Type} action, and will not let requests pass without it`);
  const [action, ...others] = actions;
  if (!action || others.length > 0) {
    throw invalidAction("A rule must have exactly one action of type 'forward', 'redirect' or 'fixed-response'");
  }
  const { Type, Order } = action;
  if (Type === "forward") return readForward(tx, action, balancer, protocol);
  if (!carriesHttp(protocol)) throw invalidAction(`The action type '${Type}' is not valid with network load balancers`);
  return Type === "redirect"
    ? { Type, Order, RedirectConfig: readRedirect(action.RedirectConfig, protocol) }
    : { Type, Order, FixedResponseConfig: readFixedResponse(action.FixedResponseConfig) };
}

async function readForward(tx: Transaction, action: Elb.Action, balancer: Balancer, protocol: Elb.ProtocolEnum) {
  const { TargetGroupArn: sole, ForwardConfig: config } = action;
  const weights = weightsOf(action);
  if (weights.size < (config?.TargetGroups?.length ?? 0)) throw invalid("A target group cannot be listed twice");
  if (sole && weights.size === 0) weights.set(sole, 1);
  if (weights.size === 0) throw invalid("A target group ARN must be specified");
  if (sole && (weights.size > 1 || !weights.has(sole))) {
    throw invalid("You cannot specify different target groups in 'TargetGroupArn' and 'ForwardConfig'");
  }
  checkRange("The number of target groups", weights.size, 1, MOST_TARGET_GROUPS);
  const { Enabled: isSticky, DurationSeconds = 0 } = config?.TargetGroupStickinessConfig ?? {};
  if (isSticky && carriesHttp(protocol))
    checkRange("The target group stickiness duration", DurationSeconds, 1, 604_800);

  const scope = scopeOfArn(balancer.arn);
  const others = (await tx.all(balancers, balancersIn(scope))).filter(({ arn }) => arn !== balancer.arn);
  for (const [arn, weight] of weights) {
    checkRange("A target group's weight", weight, 0, 999);
    const group = await requireTargetGroup(tx, scope, arn);
    if (carriesHttp(group.protocol) !== carriesHttp(protocol)) {
      const message = `The listener and the following target groups have incompatible protocols: ${arn}`;
      throw new AwsError("IncompatibleProtocols", message);
    }
    if (others.some((other) => targetGroupArnsOf(other).has(arn))) {
      const message = `The following target groups cannot be associated with more than one load balancer: ${arn}`;
      throw new AwsError("TargetGroupAssociationLimit", message);
    }
  }
  return forwardingTo(action, weights);
}

function readRedirect(sent: Elb.RedirectActionConfig | undefined, protocol: Elb.ProtocolEnum) {
  if (!sent) throw invalid("A redirect configuration must be specified");
  const config = { ...KEEP_URL, ...sent };
  const { Protocol, Port, Host, Path, Query } = config;
  if (![KEEP_URL.Protocol, "HTTP", "HTTPS"].includes(Protocol)) {
    throw invalid("The redirect protocol must be 'HTTP', 'HTTPS' or '#{protocol}'");
  }
  if (Port !== KEEP_URL.Port && !isPort(Port)) throw invalid("The redirect port must be from 1 to 65535, or '#{port}'");
  if (!Path.startsWith("/")) throw invalid("The redirect path must begin with '/'");
  if (!/^[ -~]*$/.test(Host + Path + Query)) throw invalid("A redirect can contain only printable ASCII characters");
  if (protocol === "HTTPS" && Protocol === "HTTP") throw invalidAction("You cannot redirect HTTPS to HTTP");
  const keepsProtocol = Protocol === KEEP_URL.Protocol || Protocol === protocol;
  if (keepsProtocol && Port === KEEP_URL.Port && Host === KEEP_URL.Host && Path === KEEP_URL.Path) {
    throw invalidAction("The redirect configuration is not valid because it creates a loop");
  }
  return config;
}

function readFixedResponse(config: Elb.FixedResponseActionConfig | undefined) {
  if (!config) throw invalid("A fixed response configuration must be specified");
  if (!/^[245]\d\d$/.test(config.StatusCode)) throw invalid("The status code must be 2XX, 4XX or 5XX");
  if (config.ContentType && !CONTENT_TYPES.includes(config.ContentType)) {
    throw invalid(`The content type must be one of: ${CONTENT_TYPES.join(", ")}`);
  }
  return config;
}
