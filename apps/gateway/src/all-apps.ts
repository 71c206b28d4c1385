import { AwsError } from "@slipway/aws-protocol";
import type { FaultList, FaultRequest } from "@slipway/faults";
import { within } from "@slipway/queues";
import type { App, AppControl, Finding, Health } from "@slipway/service";
import { upstreamHealth } from "./upstream-health.ts";

/** Longer than a service waits for Redis, so that it can say when that is the trouble. */
const HEALTH_WITHIN_MS = 6_000;
const UNAVAILABLE: Health = { status: "unavailable" };

/** Joins the apps' answers to the admin routes. Where the order matters, it is that of the list. */
export class AllApps implements AppControl {
  readonly #apps: App[];
  readonly #callFaults: FaultList;
  readonly #faultKeepers: App[];
  readonly #upstream: string | undefined;

  constructor(apps: App[], callFaults: FaultList, upstream?: string) {
    this.#upstream = upstream;
    this.#apps = apps;
    this.#callFaults = callFaults;
    this.#faultKeepers = apps.filter((app) => faultKindsOf(app).length > 0);
  }

  async health(): Promise<Health> {
    const upstream = this.#upstream === undefined ? undefined : upstreamHealth(this.#upstream);
    const reports = await Promise.all(
      this.#apps.map(async (app) => ({
        name: app.definition.name,
        ...((await within(HEALTH_WITHIN_MS, app.health()).catch(() => undefined)) ?? UNAVAILABLE),
      })),
    );
    const worst = (["unavailable", "starting"] as const).find((status) =>
      reports.some((report) => report.status === status),
    );
    const redis = reports.flatMap((report) => report.redis ?? []);
    return {
      status: worst ?? "ok",
      redis: redis.find(({ available }) => !available) ?? redis[0],
      runtime: reports.find((report) => report.runtime)?.runtime,
      upstream: await upstream,
      services: Object.fromEntries(reports.map(({ name, status }) => [name, status])),
    };
  }

  /** An app that is down leaves its figures out, and the others still report. */
  async metrics(): Promise<string> {
    const results = await Promise.allSettled(this.#apps.map((app) => app.metrics()));
    const pages = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
    if (pages.length === 0 && results[0]?.status === "rejected") throw results[0].reason;
    return pages.join("\n");
  }

  async reconcile(dryRun: boolean): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const app of this.#apps) findings.push(...(await app.reconcile(dryRun)));
    return findings;
  }

  /** The first app erases the store, so it must answer. Any other that is down starts afresh when it is back. */
  async reset(): Promise<object> {
    await this.clearFaults();
    const [first, ...others] = this.#apps;
    const outcome = { ...(await first?.reset()) };
    for (const app of others) {
      const part = await app.reset().catch((error) => {
        if (!(error instanceof AwsError && error.status === 503)) throw error;
      });
      Object.assign(outcome, part);
    }
    return outcome;
  }

  async listFaults() {
    const lists = await Promise.all(this.#faultKeepers.map((app) => app.listFaults()));
    return [...lists.flat(), ...this.#callFaults.all];
  }

  addFault(request: FaultRequest) {
    const keeper = this.#faultKeepers.find((app) => faultKindsOf(app).includes(request.kind));
    return keeper ? keeper.addFault(request) : this.#callFaults.add(request);
  }

  async clearFaults(id?: string) {
    const counts = await Promise.all([
      this.#callFaults.clear(id),
      ...this.#faultKeepers.map((app) => app.clearFaults(id)),
    ]);
    return counts.reduce((sum, count) => sum + count, 0);
  }
}

const faultKindsOf = ({ definition }: App) => definition.services.flatMap(({ faultKinds = [] }) => faultKinds);
