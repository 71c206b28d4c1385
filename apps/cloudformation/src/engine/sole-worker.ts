import { acquireLease, type Lease, LeaseLostError, type Store, type Transaction } from "@slipway/store";

const TERM_MS = 10_000;
const RENEW_AFTER_MS = 2_000;

/** Keeps two processes from making the same resource. The lease is renewed only while there is work. */
export class SoleWorker {
  private readonly unfenced: Store;
  private readonly lockedFolder: string | undefined;
  private lease: Promise<Lease | undefined> = Promise.resolve(undefined);
  private askedAt = -Infinity;

  constructor(store: Store, lockedFolder: string | undefined) {
    this.unfenced = store;
    this.lockedFolder = lockedFolder;
  }

  /** Runs a transaction that is fenced by the lease. Gives nothing while another process holds it. */
  async transact<T>(work: (tx: Transaction) => Promise<T>): Promise<T | undefined> {
    if (performance.now() - this.askedAt > RENEW_AFTER_MS) {
      this.askedAt = performance.now();
      this.lease = this.held().then((lease) => this.renewOrTake(lease));
    }
    try {
      return await (await this.lease)?.store.transact(work);
    } catch (error) {
      // A reset erases the lease too, so the next call asks for it again.
      this.askedAt = -Infinity;
      if (error instanceof LeaseLostError) return undefined;
      throw error;
    }
  }

  /** Keeps the lease until `calls` settle, however long they take, so that no other process makes them too. */
  async holdDuring<T>(calls: Promise<T>): Promise<T> {
    // The next commit finds out if the lease was lost.
    const renew = async () => (await this.held())?.renew().catch(() => {});
    const timer = setInterval(renew, RENEW_AFTER_MS).unref();
    try {
      return await calls;
    } finally {
      clearInterval(timer);
    }
  }

  async release(): Promise<void> {
    // A lease that cannot be given back runs out.
    await (await this.held())?.release().catch(() => {});
  }

  private held(): Promise<Lease | undefined> {
    return this.lease.catch(() => undefined);
  }

  private async renewOrTake(lease: Lease | undefined): Promise<Lease | undefined> {
    try {
      await lease?.renew();
      if (lease) return lease;
    } catch (error) {
      if (!(error instanceof LeaseLostError)) throw error;
    }
    return acquireLease(this.unfenced, "cloudformation", TERM_MS, this.lockedFolder);
  }
}
