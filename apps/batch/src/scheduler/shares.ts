import type { Batch } from "@slipway/aws-protocol";
import { matchesPattern, type ShareHistory } from "@slipway/batch-state";

const LEAST_DECAY_SECONDS = 600;
/** In thousandths of a vCPU. A share whose average is below this has no history. */
const FORGOTTEN_BELOW = 1e-4;

export interface SharesSource {
  policy: Batch.FairsharePolicy | undefined;
  history: Omit<ShareHistory, "queueArn"> | undefined;
  /** Thousandths of a vCPU in use, by share. */
  inUse: Map<string, number>;
  nowMs: number;
  timeScale: number;
}

/** One queue's fair shares during one pass. A queue with no policy has a single share, and nothing is held back. */
export class Shares {
  readonly inUse: Map<string, number>;
  readonly policy: Batch.FairsharePolicy;
  private readonly averages: Map<string, number>;
  /** A pass compares shares pair by pair, and a policy may have 500 patterns. */
  private readonly weights = new Map<string, number>();
  private readonly nowMs: number;

  constructor({ policy = {}, history, inUse, nowMs, timeScale }: SharesSource) {
    this.policy = policy;
    this.inUse = new Map(inUse);
    this.nowMs = nowMs;
    const decayMs = (Math.max(policy.shareDecaySeconds ?? 0, LEAST_DECAY_SECONDS) * 1000) / timeScale;
    const kept = Math.exp(-Math.max(0, nowMs - (history?.atMs ?? nowMs)) / decayMs);
    // Each change of use causes a pass, so use has been constant since the history was written.
    this.averages = new Map(
      history?.shares.map(({ share, average, inUse }) => [share, inUse + (average - inUse) * kept]),
    );
  }

  /** Negative if share `a` goes before `b`: the lower weighted use, past and present, and then the lower weight. */
  compare(a: string, b: string): number {
    return this.scoreOf(a) - this.scoreOf(b) || this.weightOf(a) - this.weightOf(b);
  }

  /** Whether a job leaves the capacity that is held back for shares with nothing running. */
  allows(share: string, milliVcpus: number, capacity: number): boolean {
    if (!this.policy.computeReservation || !this.inUse.has(share)) return true;
    const heldBack = (this.policy.computeReservation / 100) ** this.inUse.size;
    return [...this.inUse.values()].reduce((sum, amount) => sum + amount, milliVcpus) <= capacity * (1 - heldBack);
  }

  add(share: string, milliVcpus: number): void {
    this.inUse.set(share, (this.inUse.get(share) ?? 0) + milliVcpus);
  }

  toHistory(): Omit<ShareHistory, "queueArn"> {
    const names = [...new Set([...this.averages.keys(), ...this.inUse.keys()])];
    const shares = names.map((share) => ({
      share,
      average: this.averages.get(share) ?? 0,
      inUse: this.inUse.get(share) ?? 0,
    }));
    return { atMs: this.nowMs, shares: shares.filter(({ average, inUse }) => inUse > 0 || average >= FORGOTTEN_BELOW) };
  }

  private scoreOf(share: string): number {
    return ((this.averages.get(share) ?? 0) + (this.inUse.get(share) ?? 0)) * this.weightOf(share);
  }

  private weightOf(share: string): number {
    const weight =
      this.weights.get(share) ??
      this.policy.shareDistribution?.find(({ shareIdentifier }) => matchesPattern(shareIdentifier, share))
        ?.weightFactor ??
      1;
    this.weights.set(share, weight);
    return weight;
  }
}
