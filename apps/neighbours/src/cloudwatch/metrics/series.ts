import { createHash } from "node:crypto";
import { type CloudWatch, type Scope, scopeKey } from "@slipway/aws-protocol";
import { cloudWatchService } from "@slipway/aws-protocol/cloudwatch";
import { defineCollection, idsOf, joinKey, type Store, sortableNumber, type Transaction } from "@slipway/store";
import { z } from "zod";
import { scopeSchema } from "../../scope-schema.ts";

const KEPT_FOR_MS = 15 * 86_400_000;
const MOST_POINTS = 100_000;
const BY_AGE = "metric-points";

const seriesSchema = z.object({ id: z.string(), scope: scopeSchema, metric: cloudWatchService.shape("Metric") });

/** The order of the dimensions does not count. */
export function seriesIdOf(scope: Scope, { Namespace, MetricName, Dimensions = [] }: CloudWatch.Metric): string {
  const dimensions = Dimensions.map(({ Name, Value }) => joinKey(Name, Value)).sort();
  const identity = JSON.stringify([scopeKey(scope), Namespace, MetricName, dimensions]);
  return createHash("sha256").update(identity).digest("base64url").slice(0, 22);
}

export const seriesIn = (scope: Scope) => joinKey("metrics", scopeKey(scope));

/** A metric with one set of dimensions. It exists for as long as it has a point. */
export const series = defineCollection<z.infer<typeof seriesSchema>>({
  name: "metric",
  schema: seriesSchema,
  idOf: ({ id }) => id,
  indexes: ({ scope, metric }) => [
    { index: seriesIn(scope), order: joinKey(metric.Namespace ?? "", metric.MetricName ?? "") },
  ],
});

const measurementSchema = z.object({
  atMs: z.number(),
  unit: cloudWatchService.shape("StandardUnit"),
  count: z.number(),
  sum: z.number(),
  least: z.number(),
  greatest: z.number(),
  /** Each value and how often it came. Absent for a statistic set, which thus has no percentiles. */
  values: z.array(z.tuple([z.number(), z.number()])).optional(),
});
export type Measurement = z.infer<typeof measurementSchema>;

const pointSchema = measurementSchema.extend({ id: z.string(), seriesId: z.string() });

export const pointsOf = (seriesId: string) => `metric-points:${seriesId}`;

export const points = defineCollection<z.infer<typeof pointSchema>>({
  name: "metric-point",
  schema: pointSchema,
  idOf: ({ id }) => id,
  indexes: ({ seriesId, atMs }) =>
    [pointsOf(seriesId), BY_AGE].map((index) => ({ index, order: sortableNumber(atMs) })),
});

export function measure(numbers: number[], counts: number[] = []): Omit<Measurement, "atMs" | "unit"> {
  const values = numbers.map((value, i): [number, number] => [value, counts[i] ?? 1]);
  return {
    count: values.reduce((total, [, count]) => total + count, 0),
    sum: values.reduce((total, [value, count]) => total + value * count, 0),
    least: Math.min(...numbers),
    greatest: Math.max(...numbers),
    values,
  };
}

export interface Datum {
  metric: CloudWatch.Metric;
  measurement: Measurement;
}

export async function addPoints(tx: Transaction, store: Store, scope: Scope, data: Datum[]): Promise<void> {
  const named = data.map((datum) => ({ ...datum, seriesId: seriesIdOf(scope, datum.metric) }));
  const known = new Set(idsOf(await tx.getMany(series, [...new Set(named.map(({ seriesId }) => seriesId))])));
  for (const { seriesId, metric, measurement } of named) {
    if (!known.has(seriesId)) tx.put(series, { id: seriesId, scope, metric });
    tx.put(points, { ...measurement, id: store.newId(), seriesId });
  }
}

/** Whoever has added points removes up to twice as many old ones, so nothing runs while nothing is added. */
export function prunePoints(store: Store, added: number): Promise<void> {
  return store.transact(async (tx) => {
    const [oldest, count] = await Promise.all([tx.scan(BY_AGE, { limit: 2 * added }), tx.size(BY_AGE)]);
    const tooOld = sortableNumber(tx.nowMs - KEPT_FOR_MS);
    const spare = oldest.filter(({ order }, place) => order < tooOld || place < count - MOST_POINTS);
    const removed = await tx.getMany(points, idsOf(spare));
    for (const point of removed) tx.delete(points, point);
    for (const each of await tx.getMany(series, [...new Set(removed.map(({ seriesId }) => seriesId))])) {
      const lost = removed.filter(({ seriesId }) => seriesId === each.id).length;
      const index = pointsOf(each.id);
      if ((await tx.size(index)) === lost && (await tx.guardedSize(index)) === lost) tx.delete(series, each);
    }
  });
}
