import { formatArn } from "@slipway/aws-protocol";
import {
  ALL_TARGETS,
  balancers,
  forwardingTo,
  removeTarget,
  targetGroups,
  targetKey,
  targets,
  weightsOf,
} from "@slipway/balancer-state";
import { Store } from "@slipway/store";
import { SCOPE } from "./user.ts";

const arnOf = (resource) => formatArn("elasticloadbalancing", SCOPE, resource);
const BALANCER = arnOf("loadbalancer/app/web/1");
export const LISTENER = arnOf("listener/app/web/1/2");
export const GROUPS = [arnOf("targetgroup/blue/1"), arnOf("targetgroup/green/2")];

/** Stands in for the load-balancer app, whose sockets cannot be simulated. It checks health and ends draining. */
export class SimulatedBalancer {
  constructor(world) {
    this.world = world;
    const calls = ["read", "range", "size", "commit"].map((name) => [
      name,
      async (...args) => world.redis[name](...args),
    ]);
    const backend = { ...Object.fromEntries(calls), nowMs: () => world.storeNowMs() };
    this.store = new Store(backend, { newId: world.random.uuid });
  }

  /** The target groups that get production traffic. */
  get serving() {
    const [{ listeners }] = this.world.invariants.all("balancer");
    return [...weightsOf(listeners[0].defaultRule.action)].flatMap(([arn, weight]) => (weight > 0 ? arn : []));
  }

  targets() {
    return this.store.all(targets, ALL_TARGETS);
  }

  async start() {
    const plain = { name: "web", tags: [], attributes: {}, vpcId: "vpc-1", protocol: "HTTP", port: 80, localPort: 1 };
    const periods = { intervalSeconds: 5, timeoutSeconds: 2, healthyThreshold: 2, unhealthyThreshold: 2 };
    const healthCheck = { protocol: "HTTP", port: "traffic-port", ...periods };
    const defaultRule = { arn: "", tags: [], conditions: [], action: forwardingTo({}, new Map([[GROUPS[0], 1]])) };
    await this.store.transact((tx) => {
      for (const arn of GROUPS) tx.put(targetGroups, { ...plain, arn, targetType: "instance", healthCheck });
      tx.put(balancers, {
        ...{ ...plain, arn: BALANCER, type: "application", scheme: "internal", hostName: "web", createdAtMs: 0 },
        ...{ zones: [], securityGroups: [], ipAddressType: "ipv4" },
        listeners: [{ ...plain, arn: LISTENER, certificateArns: [], rules: [], defaultRule }],
      });
    });
    void this.#keepLooking();
  }

  async #keepLooking() {
    for (const { time, random } = this.world; ; await time.sleep(random.between(100, 1_000))) {
      for (const target of await this.targets()) await this.store.transact((tx) => this.#look(tx, targetKey(target)));
    }
  }

  async #look(tx, key) {
    const target = await tx.get(targets, key);
    if (!target) return;
    if (target.state === "draining") return removeTarget(tx, target);
    const container = [...this.world.engine.containers.values()].find(({ spec }) => spec.taskId === target.taskId);
    const state = container?.state.status === "running" && !container.script.failsChecks ? "healthy" : "unhealthy";
    if (state !== target.state) tx.put(targets, { ...target, state });
  }
}
