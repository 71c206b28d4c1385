import type { Store } from "@slipway/store";
import type { Finding, FindingKind } from "./finding.ts";
import { type ArnsById, recordRepairs } from "./history.ts";

/** These are routine, and would drown the rest. */
const UNLOGGED: FindingKind[] = ["adopted-task", "unseen-exit", "interrupted-job", "expired-job", "expired-task"];

export interface ReconcilerLog {
  warn(message: string): void;
  failure(error: unknown): void;
}

/** Logs what the reconciler did, adds it to the stored history, and counts it since this process started. */
export class FindingCounts {
  private readonly counts: Map<FindingKind, number>;
  private readonly store: Store;
  private readonly log: ReconcilerLog;
  private readonly arnsById: ArnsById;

  constructor(kinds: FindingKind[], store: Store, log: ReconcilerLog, arnsById: ArnsById) {
    this.counts = new Map(kinds.map((kind) => [kind, 0]));
    this.store = store;
    this.log = log;
    this.arnsById = arnsById;
  }

  /** Never rejects, and need not be waited for: the repairs are made whether or not their history is stored. */
  record(findings: Finding[]): Promise<void> {
    for (const { kind, subject, action } of findings) {
      const count = this.counts.get(kind);
      if (count !== undefined) this.counts.set(kind, count + 1);
      if (!UNLOGGED.includes(kind)) this.log.warn(`Found ${kind} ${subject}. Action: ${action}.`);
    }
    return recordRepairs(this.store, findings, this.arnsById).catch(this.log.failure);
  }

  sample() {
    const values = [...this.counts].map(([kind, value]) => ({ labels: { kind }, value }));
    return { name: "reconciled_total", help: "What the reconciler has found and acted on, by kind.", values };
  }
}
