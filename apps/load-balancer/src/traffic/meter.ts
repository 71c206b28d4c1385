import { balancers, type Traffic, trafficTotals } from "@slipway/balancer-state";
import { Repeater } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import type { Store } from "@slipway/store";

const STORE_EVERY_MS = 1_000;
export const IDLE_MS = 3_600_000;

type Counts = Traffic["counts"];

function addTo(counts: Counts, groupArn: string, name: string, amount: number): void {
  counts[groupArn] ??= {};
  const named = counts[groupArn];
  named[name] = (named[name] ?? 0) + amount;
}

/** Counts traffic in memory and adds it to the stored totals, so a crash loses at most a second's counts. */
export class Meter {
  readonly #store: Store;
  readonly #storing: Repeater;
  #pending = new Map<string, Counts>();

  constructor({ store, log }: AppContext) {
    this.#store = store;
    this.#storing = new Repeater(() => this.#flush().then(() => IDLE_MS), log.failure);
  }

  add(balancerArn: string, groupArn: string | undefined, name: string, amount: number): void {
    let counts = this.#pending.get(balancerArn);
    if (!counts) {
      counts = {};
      this.#pending.set(balancerArn, counts);
      this.#storing.runWithin(STORE_EVERY_MS);
    }
    addTo(counts, groupArn ?? "", name, amount);
  }

  async stop(): Promise<void> {
    await this.#storing.stop();
    await this.#flush();
  }

  async #flush(): Promise<void> {
    const pending = this.#pending;
    this.#pending = new Map();
    await this.#store.transact(async (tx) => {
      for (const { arn: balancerArn } of await tx.getMany(balancers, [...pending.keys()])) {
        const counts = structuredClone((await tx.get(trafficTotals, balancerArn))?.counts ?? {});
        for (const [groupArn, named] of Object.entries(pending.get(balancerArn) ?? {})) {
          for (const [name, amount] of Object.entries(named)) addTo(counts, groupArn, name, amount);
        }
        tx.put(trafficTotals, { balancerArn, counts });
      }
    });
  }
}
