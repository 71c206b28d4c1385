import type { CloudWatch, Endpoint, Scope } from "@slipway/aws-protocol";
import type { Store } from "@slipway/store";

/** One resource, as CloudWatch names it. */
export interface MetricSubject {
  scope: Scope;
  dimensions: Record<string, string>;
  /** The `totals` of the sample before this one, if there was one just now. */
  totalsBefore?: Record<string, number>;
}

export interface MetricSample {
  /** A metric with no values has no data point. */
  metrics: { name: string; unit: CloudWatch.StandardUnit; values: number[] }[];
  /** Running counts, from which the next sample works out what happened in between. */
  totals?: Record<string, number>;
}

/**
 * Measures all of a resource's metrics in one namespace. Gives nothing if the dimensions name no resource.
 * It runs in CloudWatch's process, each minute while an alarm or a client reads one of them.
 */
export type SampleMetrics = (
  subject: MetricSubject,
  context: { store: Store; gateway: Endpoint },
) => Promise<MetricSample | undefined>;
