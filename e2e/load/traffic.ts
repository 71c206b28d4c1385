import { setTimeout as sleep } from "node:timers/promises";
import { AwsError, batchService, createClient, logsService } from "@slipway/aws-protocol";
import { HEALTH_PATH, remoteEndpoint } from "@slipway/service";
import type { JobClient } from "../demo/job-client.ts";
import { interrupted } from "../demo/program.ts";

/** Calls a second. A busy test suite is taken to make a tenth of these: a job every 2 s, polled 10 times a second. */
const RATES = { submit: 5, stop: 2, describe: 100, list: 5, logs: 10, health: 2 };
const SCOPE = { account: "000000000000", region: "us-east-1" };
const RECENT_JOBS = 50;

export type Kind = keyof typeof RATES;

/** Calls at fixed rates, however slowly they are answered, and shares Batch's between the replicas. */
export class Traffic {
  readonly latenciesMs = new Map<Kind, number[]>();
  /** Answers of 5xx, and calls that got no answer. */
  readonly failures: string[] = [];
  private readonly recentIds: string[] = [];
  private readonly calls: Record<Kind, () => Promise<unknown>>;

  constructor(gatewayUrl: string, replicaUrl: string, jobs: JobClient) {
    const gateway = remoteEndpoint("gateway", gatewayUrl);
    const replica = remoteEndpoint("batch", replicaUrl);
    const batch = createClient(batchService, (request) => (Math.random() < 0.5 ? gateway : replica)(request));
    const logs = createClient(logsService, gateway);
    const recent = (among = RECENT_JOBS) =>
      this.recentIds.slice(-among).at(Math.random() * Math.min(among, this.recentIds.length)) ?? "none";
    this.calls = {
      submit: async () => {
        const { jobId = "" } = await batch(SCOPE, "SubmitJob", jobs.submission("load", ["seq", "100"]));
        if (this.recentIds.push(jobId) > RECENT_JOBS) this.recentIds.shift();
      },
      stop: () =>
        batch(SCOPE, Math.random() < 0.5 ? "CancelJob" : "TerminateJob", { jobId: recent(2), reason: "load" }),
      describe: () => batch(SCOPE, "DescribeJobs", { jobs: [recent()] }),
      list: () => batch(SCOPE, "ListJobs", { jobQueue: jobs.queue, jobStatus: "SUCCEEDED" }),
      logs: async () => {
        const logStreamName = (await batch(SCOPE, "DescribeJobs", { jobs: [recent()] })).jobs?.[0]?.container
          ?.logStreamName;
        if (logStreamName) await logs(SCOPE, "GetLogEvents", { logGroupName: "/aws/batch/job", logStreamName });
      },
      health: async () => {
        const response = await fetch(gatewayUrl + HEALTH_PATH);
        const body = await response.text();
        if (!response.ok) throw new Error(body);
      },
    };
  }

  async run(durationMs: number): Promise<void> {
    await Promise.all((Object.keys(RATES) as Kind[]).map((kind) => this.repeat(kind, durationMs)));
  }

  private async repeat(kind: Kind, durationMs: number): Promise<void> {
    const latenciesMs = this.latenciesMs.get(kind) ?? [];
    this.latenciesMs.set(kind, latenciesMs);
    const beganAt = performance.now();
    const calls: Promise<unknown>[] = [];
    for (let dueMs = 0; dueMs < durationMs; dueMs += 1000 / RATES[kind]) {
      await sleep(Math.max(0, beganAt + dueMs - performance.now()), undefined, { signal: interrupted });
      const sentAt = performance.now();
      const answered = this.calls[kind]().catch((error: Error) => {
        if (!(error instanceof AwsError && error.status < 500)) this.failures.push(`${kind}: ${error.message}`);
      });
      calls.push(answered.then(() => latenciesMs.push(performance.now() - sentAt)));
    }
    await Promise.all(calls);
  }
}
