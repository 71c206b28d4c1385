import { Repeater } from "@slipway/queues";
import { expiredJobs } from "./expired-jobs.ts";
import type { Finding, PassOptions } from "./finding.ts";
import { FindingCounts, type ReconcilerLog } from "./finding-counts.ts";
import { adoptJobs, interruptStaleJobs, type JobRepair, jobArnsById } from "./jobs.ts";
import { Pruner } from "./pruner.ts";
import { type ZombieSettings, Zombies } from "./zombies.ts";

const PASS_EVERY_MS = 5_000;

export interface JobReconcilerSettings extends ZombieSettings {
  retentionSeconds: number;
}

/** Batch's first pass at start, and its periodic repair. Several can run at once, beside live traffic. */
export class JobReconciler {
  private readonly repair: JobRepair;
  private readonly settings: JobReconcilerSettings;
  private readonly counts: FindingCounts;
  private readonly pruner: Pruner;
  private readonly zombies: Zombies;
  private readonly repeater: Repeater;
  private unrepairable = 0;

  constructor(repair: JobRepair, settings: JobReconcilerSettings, log: ReconcilerLog) {
    this.repair = repair;
    this.settings = settings;
    this.counts = new FindingCounts(
      ["interrupted-job", "zombie-job", "lost-launch", "expired-job"],
      repair.store,
      log,
      jobArnsById,
    );
    this.pruner = new Pruner(repair.store, expiredJobs);
    this.zombies = new Zombies(repair, settings);
    const pass = () => this.runPass({ dryRun: false }).then(() => (this.pruner.hasMore ? 0 : PASS_EVERY_MS));
    this.repeater = new Repeater(pass, log.failure);
  }

  async start(): Promise<void> {
    await this.counts.record(await adoptJobs(this.repair));
    this.repeater.runWithin(PASS_EVERY_MS);
  }

  stop(): Promise<void> {
    return this.repeater.stop();
  }

  async runPass(options: PassOptions): Promise<Finding[]> {
    const findings = [
      ...(await interruptStaleJobs(this.repair, options)),
      ...(await this.zombies.repairAll(options)),
      ...(await this.pruner.prune({ ...this.settings, ...options })),
    ];
    this.unrepairable = findings.filter(({ kind }) => kind === "unrepairable-job").length;
    if (!options.dryRun) await this.counts.record(findings);
    return findings;
  }

  samples() {
    const help = "Jobs that look unfinished and cannot be repaired, at the last pass.";
    return [
      this.counts.sample(),
      { name: "unrepairable_jobs", help, values: [{ labels: {}, value: this.unrepairable }] },
    ];
  }
}
