// Reading one of AWS's own metrics sets a probe on its resource. The probe has the resource's service sample it each
// minute, and ends some time after the last read.
import type { CloudWatch, Scope } from "@slipway/aws-protocol";
import { cloudWatchService } from "@slipway/aws-protocol/cloudwatch";
import type { NextLook } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import { defineCollection } from "@slipway/store";
import { z } from "zod";
import { scopeSchema } from "../../scope-schema.ts";
import { SAMPLE_QUEUE } from "../activity.ts";
import { addPoints, measure, prunePoints, seriesIdOf } from "./series.ts";

const SAMPLES_AFTER_READ = 15;
/** Older totals are from before a stop, and would put all that time into one minute. */
const TOTALS_GOOD_FOR_SAMPLES = 5;

/** A minute under the time scale, but at least a second. */
export const minuteMs = (timeScale: number) => Math.max(1_000, Math.round(60_000 / timeScale));

const probeSchema = z.object({
  id: z.string(),
  scope: scopeSchema,
  /** Without a metric's name. */
  resource: cloudWatchService.shape("Metric"),
  wantedUntilMs: z.number(),
  /** The start of the minute that was sampled last. */
  sampledAtMs: z.number(),
  totals: z.record(z.string(), z.number()).optional(),
});

const probes = defineCollection<z.infer<typeof probeSchema>>({
  name: "metric-probe",
  isReplaceable: true,
  schema: probeSchema,
  idOf: ({ id }) => id,
  wakes: ({ id }, before) => (before ? [] : [{ queue: SAMPLE_QUEUE, id }]),
});

const samplerOf = ({ modules }: AppContext, { Namespace = "" }: CloudWatch.Metric) =>
  modules.flatMap(({ metrics = {} }) => Object.entries(metrics)).find(([name]) => name === Namespace)?.[1];

/** The first read waits for a sample, so that it finds something. */
export async function keepSampling(context: AppContext, scope: Scope, metric: CloudWatch.Metric): Promise<void> {
  if (!samplerOf(context, metric)) return;
  const resource = { ...metric, MetricName: undefined };
  const id = seriesIdOf(scope, resource);
  const forMs = SAMPLES_AFTER_READ * minuteMs(context.settings.timeScale);
  const isNew = await context.store.transact(async (tx) => {
    const probe = await tx.get(probes, id);
    if (!probe || probe.wantedUntilMs < tx.nowMs + forMs / 2)
      tx.put(probes, { id, scope, resource, sampledAtMs: 0, ...probe, wantedUntilMs: tx.nowMs + forMs });
    return !probe;
  });
  if (isNew) await lookAtProbe(context, id);
}

export async function lookAtProbe(context: AppContext, id: string): Promise<NextLook> {
  const { store, settings } = context;
  const probe = await store.transact(async (tx) => {
    const stored = await tx.get(probes, id);
    if (!stored || stored.wantedUntilMs > tx.nowMs) return stored;
    tx.delete(probes, stored);
    return undefined;
  });
  if (!probe) return undefined;
  const [nowMs, everyMs] = [store.nowMs(), minuteMs(settings.timeScale)];
  const atMs = nowMs - (nowMs % everyMs);
  if (probe.sampledAtMs >= atMs) return atMs + everyMs;

  const { scope, resource } = probe;
  const dimensions = Object.fromEntries((resource.Dimensions ?? []).map(({ Name, Value }) => [Name, Value]));
  const totalsBefore = atMs - probe.sampledAtMs <= TOTALS_GOOD_FOR_SAMPLES * everyMs ? probe.totals : undefined;
  const sample = await samplerOf(context, resource)?.();
  const { metrics = [], totals } = (await sample?.({ scope, dimensions, totalsBefore }, context)) ?? {};
  const data = metrics
    .filter(({ values }) => values.length > 0)
    .map(({ name, unit, values }) => ({
      metric: { ...resource, MetricName: name },
      measurement: { ...measure(values), unit, atMs },
    }));
  await store.transact(async (tx) => {
    const stored = await tx.get(probes, id);
    // Another look may have taken this sample meanwhile.
    if (stored?.sampledAtMs !== probe.sampledAtMs) return;
    tx.put(probes, { ...stored, sampledAtMs: atMs, totals });
    await addPoints(tx, store, scope, data);
  });
  if (data.length > 0) await prunePoints(store, data.length);
  return atMs + everyMs;
}
