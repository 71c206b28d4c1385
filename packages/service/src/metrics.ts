import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Sample } from "./module.ts";

/** Names carry the app's own prefix, so that the gateway can join several apps' text into one page. */
export class AppMetrics {
  private readonly prefix: string;
  private readonly requests: Histogram<"status">;

  constructor(appName: string) {
    this.prefix = `slipway_${appName.replaceAll("-", "_")}_`;
    this.requests = new Histogram({
      name: `${this.prefix}request_duration_seconds`,
      help: "Time taken to answer API calls.",
      labelNames: ["status"],
      buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5],
      registers: [],
    });
  }

  observeRequest(status: number, durationMs: number): void {
    this.requests.observe({ status }, durationMs / 1000);
  }

  render(samples: Sample[]): Promise<string> {
    const registry = new Registry();
    registry.registerMetric(this.requests);
    // Several services of an app may report under one name, each with labels of its own.
    for (const [name, help] of new Map(samples.map((sample) => [sample.name, sample.help]))) {
      const values = samples.flatMap((sample) => (sample.name === name ? sample.values : []));
      const labelNames = [...new Set(values.flatMap(({ labels }) => Object.keys(labels)))];
      const options = { name: this.prefix + name, help, labelNames, registers: [registry] };
      const metric = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
      for (const { labels, value } of values) metric.inc(labels, value);
    }
    return registry.metrics();
  }
}
