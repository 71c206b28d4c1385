import { createHash } from "node:crypto";
import { Agent as HttpAgent } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import { type Target, type TargetGroup, targetKey } from "@slipway/balancer-state";
import { attributeOf } from "../requests/attributes.ts";
import type { Endpoint } from "./locate.ts";

/** Stands for a target or a group in a cookie, and stays the same across restarts. */
export const tokenOf = (key: string) => createHash("sha256").update(key).digest("base64url").slice(0, 22);

/** A target, with its connections and what is in flight to it. It lasts for as long as the target's record. */
export class Backend {
  target: Target;
  endpoint: Endpoint | undefined;
  readonly token: string;
  readonly agent: HttpAgent;
  readonly #inFlight = new Set<{ destroy(): void }>();
  readonly #onDrained: () => void;

  constructor(target: Target, group: TargetGroup, onDrained: () => void) {
    this.target = target;
    this.token = tokenOf(targetKey(target));
    // As on AWS, a target's certificate is not checked.
    this.agent =
      group.protocol === "HTTPS"
        ? new HttpsAgent({ keepAlive: true, rejectUnauthorized: false })
        : new HttpAgent({ keepAlive: true });
    this.#onDrained = onDrained;
  }

  get load(): number {
    return this.#inFlight.size;
  }

  /** Counts a response or a connection as in flight until it closes. */
  carry(exchange: { destroy(): void; once(event: "close", listener: () => void): unknown }): void {
    this.#inFlight.add(exchange);
    exchange.once("close", () => {
      this.#inFlight.delete(exchange);
      if (this.load === 0 && this.target.state === "draining") this.#onDrained();
    });
  }

  close(): void {
    for (const exchange of this.#inFlight) exchange.destroy();
    this.agent.destroy();
  }
}

/** A target group's backends that may get traffic. */
export class Pool {
  readonly group: TargetGroup;
  readonly #candidates: Backend[];
  readonly #algorithm: string;
  #turn: number;

  constructor(group: TargetGroup, backends: Backend[], before?: Pool) {
    this.group = group;
    const registered = backends.filter(({ target }) => target.state !== "draining");
    const healthy = registered.filter(({ target }) => target.state === "healthy");
    // With no healthy target, AWS fails open.
    this.#candidates = healthy.length > 0 ? healthy : registered;
    this.#algorithm = attributeOf(group, "load_balancing.algorithm.type");
    this.#turn = before ? before.#turn : 0;
  }

  /** The one that a client's cookie names, if it may still get traffic, or else the next. */
  choose(token?: string): Backend | undefined {
    let candidates = this.#candidates;
    const named = token && candidates.find((backend) => backend.token === token);
    if (named) return named;
    if (this.#algorithm === "weighted_random") return candidates[Math.floor(Math.random() * candidates.length)];
    if (this.#algorithm === "least_outstanding_requests") {
      const least = Math.min(...candidates.map(({ load }) => load));
      candidates = candidates.filter(({ load }) => load === least);
    }
    return candidates[this.#turn++ % candidates.length];
  }

  /** The same one for the same address, for as long as that one stays. */
  chooseFor(address: string): Backend | undefined {
    const ranked = this.#candidates.map((backend) => ({ backend, rank: tokenOf(address + backend.token) }));
    return ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1))[0]?.backend;
  }
}
