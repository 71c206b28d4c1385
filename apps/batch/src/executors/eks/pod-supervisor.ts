import { setTimeout as sleep } from "node:timers/promises";
import { POD_QUEUE, podRunIdOf, podRuns, UNRELEASED_POD_RUNS } from "@slipway/batch-state";
import { OutputPumps } from "@slipway/container-output";
import { ContainerError, RuntimeUnavailableError } from "@slipway/drivers";
import { BarePods } from "@slipway/drivers/kubernetes";
import { logLimitsOf } from "@slipway/logs-state";
import { type NextLook, QueueWorker, Repeater } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import { acquireLease, ContentionError, type Lease, LeaseLostError } from "@slipway/store";
import { type Namespace, PodRunner } from "./pod-runner.ts";

const LEASE = "eks";
const LEASE_TERM_MS = 6_000;
const RENEW_EVERY_MS = 1_500;
const CONCURRENT_LOOKS = 24;
const CHECK_EVERY_MS = 10_000;
const TRY_AGAIN_MS = 2_000;
const STOP_WITHIN_MS = 10_000;
const POLL_MS = 200;

/** Runs EKS jobs' pods for as long as this process holds the lease, which fences every commit made here. */
class Tenure {
  readonly lease: Lease;
  private readonly context: AppContext;
  private readonly worker: QueueWorker;
  private readonly checker: Repeater;
  private readonly namespaces = new Map<string, Namespace & { watching?: Promise<void> }>();
  private readonly ending = new AbortController();
  private shuttingDown = false;
  private lastWarning: string | undefined;

  constructor(context: AppContext, lease: Lease) {
    const { transport, settings } = context;
    this.context = context;
    this.lease = lease;
    const runner = new PodRunner({
      ...{ lease, settings },
      open: (name) => this.open(name),
      wake: (id) => this.worker.wake(id),
      isShuttingDown: () => this.shuttingDown,
    });
    const look = (id: string) => runner.look(id).catch((error) => this.waitOutOutage(error));
    const { onError } = this;
    this.worker = new QueueWorker({
      store: lease.store,
      transport,
      queue: POD_QUEUE,
      concurrency: CONCURRENT_LOOKS,
      look,
      onError,
    });
    this.checker = new Repeater(() => this.check(), onError);
    this.worker.start();
    this.checker.runWithin(0);
  }

  /** Records running pods as interrupted, and stops them. Those not yet made stay as they are. */
  async interruptAll(): Promise<void> {
    this.shuttingDown = true;
    await this.worker.underWay();
    const deadline = performance.now() + STOP_WITHIN_MS;
    while (performance.now() < deadline) {
      const made = (await this.unreleased()).filter(({ template }) => !template);
      if (made.length === 0) return;
      await Promise.all(made.map((run) => this.worker.lookNow(podRunIdOf(run)).catch(this.onError)));
      await sleep(POLL_MS);
    }
  }

  /** Those whose records are gone, as after a reset, or were done with before a late call made them. */
  async removeOrphans(): Promise<void> {
    for (const { pods } of this.namespaces.values()) {
      for (const id of await pods.list()) {
        const run = await this.context.store.get(podRuns, id);
        if (!run || run.isReleased) await pods.remove(id);
      }
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.checker.stop(), this.worker.stop()]);
    this.ending.abort();
    for (const { pods, pumps } of this.namespaces.values()) await pumps.stop().finally(() => pods.close());
  }

  /** The first of these takes up what an earlier process left. */
  private async check(): Promise<number> {
    for (const run of await this.unreleased()) {
      if (!this.namespaces.get(run.place.namespace)?.watching) this.worker.wake(podRunIdOf(run));
    }
    await this.removeOrphans();
    return CHECK_EVERY_MS;
  }

  private async unreleased() {
    const runs = [];
    for await (const page of this.lease.store.pages(podRuns, UNRELEASED_POD_RUNS)) runs.push(...page);
    return runs;
  }

  /** With one watch for all its pods. When that ends, a look at each of them begins another. */
  private async open(name: string): Promise<Namespace> {
    const { settings, storeId } = this.context;
    let namespace = this.namespaces.get(name);
    if (!namespace) {
      const pods = new BarePods({ ...settings, storeId }, name);
      const options = { store: this.lease.store, runtime: pods, limits: logLimitsOf(settings), onError: this.onError };
      namespace = { pods, pumps: new OutputPumps(options) };
      this.namespaces.set(name, namespace);
    }
    const opened = namespace;
    opened.watching ??= opened.pods
      .watch((id) => this.worker.wake(id), this.ending.signal)
      .then(
        ({ ended }) => {
          void ended.then(() => {
            opened.watching = undefined;
            this.checker.runWithin(TRY_AGAIN_MS);
          });
        },
        (error) => {
          opened.watching = undefined;
          // If it is a refusal, the making of the pod meets it too, and fails the attempt.
          if (!(error instanceof ContainerError)) throw error;
        },
      );
    await opened.watching;
    return opened;
  }

  private waitOutOutage(error: unknown): NextLook {
    if (!(error instanceof RuntimeUnavailableError)) throw error;
    if (error.message !== this.lastWarning) this.context.log.warn(`${error.message}. EKS jobs wait until it answers.`);
    this.lastWarning = error.message;
    return this.context.store.nowMs() + TRY_AGAIN_MS;
  }

  private readonly onError = (error: unknown): void => {
    const causes = [error, error instanceof Error && error.cause];
    const isRoutine = [LeaseLostError, RuntimeUnavailableError, ContentionError].some((kind) =>
      causes.some((cause) => cause instanceof kind),
    );
    if (!isRoutine) this.context.log.failure(error);
  };
}

/** Competes for the lease, so that one Batch process at a time runs the pods. */
export class PodSupervisor {
  private readonly context: AppContext;
  private readonly keeper: Repeater;
  private tenure: Tenure | undefined;

  constructor(context: AppContext) {
    this.context = context;
    this.keeper = new Repeater(() => this.keepLease(), context.log.failure);
  }

  start(): void {
    this.keeper.runWithin(0);
  }

  /** The store has been erased, and the lease with it. */
  async reset(): Promise<void> {
    await this.tenure?.removeOrphans().catch(() => {});
    this.keeper.runWithin(0);
  }

  async stop(): Promise<void> {
    try {
      if (!this.context.settings.keepRunning) await this.tenure?.interruptAll();
    } finally {
      await this.keeper.stop();
      await this.tenure?.stop();
    }
    await this.tenure?.lease.release();
  }

  private async keepLease(): Promise<number> {
    const { context, tenure } = this;
    if (!tenure) {
      const lease = await acquireLease(context.store, LEASE, LEASE_TERM_MS, context.lockedFolder);
      this.tenure = lease && new Tenure(context, lease);
      return RENEW_EVERY_MS;
    }
    try {
      await tenure.lease.renew();
      return RENEW_EVERY_MS;
    } catch (error) {
      if (!(error instanceof LeaseLostError)) throw error;
      // If a reset took it, only this process still knows which namespaces had pods.
      await tenure.removeOrphans().catch(() => {});
      this.tenure = undefined;
      await tenure.stop();
      return 0;
    }
  }
}
