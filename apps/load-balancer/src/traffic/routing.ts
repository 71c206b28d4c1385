import type { IncomingMessage } from "node:http";
import type { Elb } from "@slipway/aws-protocol";
import {
  ALL_BALANCERS,
  ALL_TARGET_GROUPS,
  ALL_TARGETS,
  BALANCERS_MARK,
  type Balancer,
  balancers,
  type Listener,
  type Rule,
  targetGroups,
  targets,
  weightsOf,
} from "@slipway/balancer-state";
import type { Reader } from "@slipway/store";
import { attributeOf, RESPONSE_HEADERS } from "../requests/attributes.ts";
import { type Pool, tokenOf } from "./backend.ts";
import { type Condition, compileCondition, partsOf } from "./conditions.ts";

/** No rule changes while the targets are read. Old weights with new targets could lead to a group that is empty. */
export async function readRouting(reader: Reader) {
  for (;;) {
    const mark = await reader.changeMark(BALANCERS_MARK);
    const [allBalancers, groups, allTargets] = await Promise.all([
      reader.all(balancers, ALL_BALANCERS),
      reader.all(targetGroups, ALL_TARGET_GROUPS),
      reader.all(targets, ALL_TARGETS),
    ]);
    if (mark === (await reader.changeMark(BALANCERS_MARK))) return { allBalancers, groups, allTargets };
  }
}

interface Share {
  pool: Pool;
  weight: number;
  token: string;
}

export interface Route {
  action: Elb.Action;
  conditions: Condition[];
  /** Those with a weight. */
  shares: Share[];
}

/** A listener, made ready to route. */
export class Router {
  readonly balancer: Balancer;
  readonly listener: Listener;
  readonly idleMs: number;
  /** By name, the headers that the listener sets on each answer. */
  readonly responseHeaders: Map<string, string>;
  readonly defaultRoute: Route;
  readonly #routes: Route[];

  constructor(balancer: Balancer, listener: Listener, pools: Map<string, Pool>) {
    this.balancer = balancer;
    this.listener = listener;
    const idleSeconds =
      attributeOf(listener, "tcp.idle_timeout.seconds") || attributeOf(balancer, "idle_timeout.timeout_seconds");
    this.idleMs = Number(idleSeconds) * 1000;
    const headers = [...RESPONSE_HEADERS].map(([key, name]) => [name, attributeOf(listener, key)] as const);
    this.responseHeaders = new Map(headers.filter(([, value]) => value));
    const compile = ({ action, conditions }: Rule): Route => ({
      action,
      conditions: conditions.map(compileCondition),
      shares: [...weightsOf(action)].flatMap(([arn, weight]) => {
        const pool = pools.get(arn);
        return pool && weight > 0 ? { pool, weight, token: tokenOf(arn) } : [];
      }),
    });
    this.defaultRoute = compile(listener.defaultRule);
    this.#routes = listener.rules.map(compile);
  }

  routeOf(request: IncomingMessage): Route {
    if (this.#routes.length === 0) return this.defaultRoute;
    const parts = partsOf(request);
    return this.#routes.find(({ conditions }) => conditions.every((holds) => holds(parts))) ?? this.defaultRoute;
  }
}

/** The group that a client's cookie names, or else one by weight. */
export function chooseShare({ shares }: Route, token?: string): Share | undefined {
  let draw = Math.random() * shares.reduce((sum, { weight }) => sum + weight, 0);
  const isDrawn = ({ weight }: Share) => {
    draw -= weight;
    return draw < 0;
  };
  return shares.find((share) => share.token === token) ?? shares.find(isDrawn);
}
