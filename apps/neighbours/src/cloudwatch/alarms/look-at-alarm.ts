import type { NextLook } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import { longestPeriodOf, runQueries } from "../metrics/queries.ts";
import { minuteMs } from "../metrics/sampling.ts";
import { type Alarm, alarms, queriesOf } from "./alarm.ts";
import { applyVerdict } from "./change-state.ts";
import { EXTRA_PERIODS, evaluate } from "./evaluate.ts";

/** Under the time scale. */
const lengthOf = (period: number, timeScale: number) =>
  period < 60 ? minuteMs((timeScale * 60) / period) : (period / 60) * minuteMs(timeScale);

/** An alarm is evaluated each minute, or each period if that is shorter. */
export const stepMsOf = ({ settings }: Alarm, timeScale: number) =>
  lengthOf(Math.min(longestPeriodOf(queriesOf(settings)), 60), timeScale);

export async function lookAtAlarm(context: AppContext, arn: string): Promise<NextLook> {
  const { store, settings } = context;
  const alarm = await store.get(alarms, arn);
  if (!alarm) return undefined;
  const [nowMs, stepMs] = [store.nowMs(), stepMsOf(alarm, settings.timeScale)];
  const toMs = nowMs - (nowMs % stepMs);
  if (alarm.evaluatedToMs >= toMs) return toMs + stepMs;

  const queries = queriesOf(alarm.settings);
  const periodMs = lengthOf(longestPeriodOf(queries), settings.timeScale);
  const length = (alarm.settings.EvaluationPeriods ?? 1) + EXTRA_PERIODS;
  const fromMs = toMs - length * periodMs;
  const results = await runQueries(context, alarm.scope, queries, { fromMs, toMs, lengthOf: () => periodMs });
  const values = results.get(queries.find(({ ReturnData }) => ReturnData !== false)?.Id ?? "");
  const periods = Array.from({ length }, (_, i) => values?.get(fromMs + i * periodMs));
  const verdict = evaluate(alarm.settings, periods);

  await store.transact(async (tx) => {
    const stored = await tx.get(alarms, arn);
    if (stored?.configuredAtMs !== alarm.configuredAtMs || stored.evaluatedToMs >= toMs) return;
    const evaluated = { ...stored, evaluatedToMs: toMs };
    if (verdict) await applyVerdict(tx, store, evaluated, verdict);
    else tx.put(alarms, evaluated);
  });
  return toMs + stepMs;
}
