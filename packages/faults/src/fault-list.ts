import { randomBytes } from "node:crypto";
import { AwsError } from "@slipway/aws-protocol";
import type { Fault, FaultKind, FaultRequest } from "./fault.ts";

const MOST_FAULTS = 100;

const hasHitsLeft = ({ hits, count }: Fault) => hits < count;

/** The faults that one process deals out. They are in memory, so with none set nothing is read. */
export class FaultList {
  private readonly afterChange: () => Promise<void>;
  /** Oldest first. A spent one stays, so that a test can see that it struck. */
  private faults: Fault[] = [];

  /** Adding and clearing wait for `afterChange`, so that a fault has taken hold when its user is answered. */
  constructor(afterChange: () => Promise<void> = async () => {}) {
    this.afterChange = afterChange;
  }

  get all(): readonly Fault[] {
    return this.faults;
  }

  isArmed(...kinds: FaultKind[]): boolean {
    return this.faults.some((fault) => kinds.includes(fault.kind) && hasHitsLeft(fault));
  }

  async add(request: FaultRequest): Promise<Fault> {
    if (this.faults.length >= MOST_FAULTS) throw refusal(`There are ${MOST_FAULTS} faults already. Clear some first.`);
    const fault = { id: randomBytes(4).toString("hex"), ...request, hits: 0 };
    this.faults.push(fault);
    await this.afterChange();
    return fault;
  }

  /** Removes one, or else all, and gives how many that was. */
  async clear(id?: string): Promise<number> {
    const before = this.faults.length;
    this.faults = this.faults.filter((fault) => id !== undefined && fault.id !== id);
    const cleared = before - this.faults.length;
    if (cleared > 0) await this.afterChange();
    return cleared;
  }

  /** Spends a hit of the oldest fault of these kinds that matches one of the subject's names. */
  strike(kinds: FaultKind[], names: (string | undefined)[]): Fault | undefined {
    const fault = this.faults.find((each) => kinds.includes(each.kind) && hasHitsLeft(each) && matches(each, names));
    if (fault) fault.hits++;
    return fault;
  }
}

function matches({ match = "*" }: Fault, names: (string | undefined)[]): boolean {
  const pattern = match.toLowerCase();
  return names.some((name) =>
    pattern.endsWith("*") ? name?.toLowerCase().startsWith(pattern.slice(0, -1)) : name?.toLowerCase() === pattern,
  );
}

const refusal = (message: string) => new AwsError("ValidationException", message);
