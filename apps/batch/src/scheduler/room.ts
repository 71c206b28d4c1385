import { availableQuantityOf, type ComputeEnvironment, type ConsumableResource, type Job } from "@slipway/batch-state";
import { environmentWithRoom } from "./capacity.ts";

export type Shortage = "consumables" | "vcpus" | undefined;

/** What an account and region has free during one pass, less what that pass has handed out. All maps are by ARN. */
export class Room {
  /** The consumable resources that this pass has drawn on, as they are afterwards. */
  readonly drawnOn = new Map<string, ConsumableResource>();
  private readonly vcpusInUse: Map<string, number>;
  private readonly consumablesInUse: Map<string, number>;
  private readonly consumables: Map<string, ConsumableResource>;

  constructor(
    vcpusInUse: Map<string, number>,
    consumablesInUse: Map<string, number>,
    consumables: ConsumableResource[],
  ) {
    this.vcpusInUse = vcpusInUse;
    this.consumablesInUse = consumablesInUse;
    this.consumables = new Map(consumables.map((resource) => [resource.arn, resource]));
  }

  environmentFor(job: Job, environments: ComputeEnvironment[]): ComputeEnvironment | undefined {
    return environmentWithRoom(job, environments, this.vcpusInUse);
  }

  shortageFor(job: Job, environments: ComputeEnvironment[]): Shortage {
    if (!this.hasConsumablesFor(job)) return "consumables";
    return this.environmentFor(job, environments) ? undefined : "vcpus";
  }

  hasConsumablesFor({ demand }: Job): boolean {
    return (demand.consumables ?? []).every(({ arn, quantity }) => {
      const resource = this.consumables.get(arn);
      return resource && availableQuantityOf(resource, this.consumablesInUse.get(arn) ?? 0) >= quantity;
    });
  }

  take({ demand }: Job, { computeEnvironmentArn }: ComputeEnvironment): void {
    add(this.vcpusInUse, computeEnvironmentArn, demand.milliVcpus);
    for (const { arn, quantity } of demand.consumables ?? []) {
      add(this.consumablesInUse, arn, quantity);
      const resource = this.consumables.get(arn);
      if (!resource) continue;
      const usedUp = resource.resourceType === "NON_REPLENISHABLE" ? quantity : 0;
      const left = { ...resource, quantity: resource.quantity - usedUp };
      this.consumables.set(arn, left);
      this.drawnOn.set(arn, left);
    }
  }
}

function add(amounts: Map<string, number>, key: string, amount: number): void {
  amounts.set(key, (amounts.get(key) ?? 0) + amount);
}
