import { lastArnSegment } from "@slipway/aws-protocol";
import { type ComputeEnvironment, type Job, rootIdOf, wakeScheduler } from "@slipway/batch-state";
import { type Fault, FaultList } from "@slipway/faults";
import type { Store } from "@slipway/store";

/** The shortages of capacity that a user has asked for. A job that one strikes waits until it is cleared. */
export class CapacityFaults {
  private readonly store: Store;
  readonly list = new FaultList(() => this.release());
  private readonly held = new Map<string, { fault: Fault; queueArn: string }>();

  constructor(store: Store) {
    this.store = store;
  }

  /** Changes when a fault is set or cleared. */
  get ids(): string[] {
    return this.list.all.map(({ id }) => id);
  }

  /** AWS's reason, if the job is held. Asking again spends nothing more, so a transaction may rerun it. */
  reasonFor({ id, name, queueArn }: Job, environments: ComputeEnvironment[]): string | undefined {
    if (!this.held.has(id)) {
      if (!this.list.isArmed("capacity")) return undefined;
      const environmentNames = environments.map(({ computeEnvironmentName }) => computeEnvironmentName);
      const names = [id, rootIdOf(id), name, lastArnSegment(queueArn), ...environmentNames];
      const fault = this.list.strike(["capacity"], names);
      if (!fault) return undefined;
      this.held.set(id, { fault, queueArn });
    }
    const type = environments[0]?.computeResources?.instanceTypes?.[0] ?? "optimal";
    return `CAPACITY:INSUFFICIENT_INSTANCE_CAPACITY - Service cannot fulfill the capacity requested for instance type [${type}]`;
  }

  private async release(): Promise<void> {
    const freed = [...this.held].filter(([, { fault }]) => !this.list.all.includes(fault));
    for (const [id] of freed) this.held.delete(id);
    const wakes = freed.map(([, { queueArn }]) => wakeScheduler(queueArn));
    await this.store.transact((tx) => {
      for (const { queue, id } of wakes) tx.wake(queue, id);
    });
  }
}
