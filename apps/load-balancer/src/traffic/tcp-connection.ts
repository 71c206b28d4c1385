import { connect, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { connect as connectTls } from "node:tls";
import { attributeOf } from "../requests/attributes.ts";
import { clientAddressOf } from "./conditions.ts";
import type { Meter } from "./meter.ts";
import { chooseShare, type Router } from "./routing.ts";

/** Each side's end is passed on, so one may go on sending after the other has finished. */
export function splice(client: Duplex, target: Duplex): void {
  for (const [from, to] of [
    [client, target],
    [target, client],
  ] as const) {
    from.on("error", () => to.destroy());
    from.on("close", () => (from.readableEnded ? to.end().resume() : to.destroy()));
    from.pipe(to);
  }
}

/** Passes a connection to a network balancer's listener on to a target. */
export function forwardConnection(client: Socket, router: Router, meter: Meter): void {
  const pool = chooseShare(router.defaultRoute)?.pool;
  const isSticky = pool && attributeOf(pool.group, "stickiness.enabled") === "true";
  const backend = isSticky ? pool.chooseFor(clientAddressOf(client)) : pool?.choose();
  if (!pool || !backend?.endpoint) {
    client.destroy();
    return;
  }
  meter.add(router.balancer.arn, pool.group.arn, "NewFlowCount", 1);
  backend.carry(client);
  const options = { ...backend.endpoint, allowHalfOpen: true, noDelay: true };
  splice(
    client,
    pool.group.protocol === "TLS" ? connectTls({ ...options, rejectUnauthorized: false }) : connect(options),
  );
  client.on("timeout", () => client.destroy());
}
