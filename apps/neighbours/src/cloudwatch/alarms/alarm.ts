import { type CloudWatch, formatArn, type Scope, scopeKey } from "@slipway/aws-protocol";
import { cloudWatchService } from "@slipway/aws-protocol/cloudwatch";
import { defineCollection, joinKey } from "@slipway/store";
import { z } from "zod";
import { scopeSchema } from "../../scope-schema.ts";
import { tagsSchema } from "../../tags.ts";
import { ALARM_QUEUE } from "../activity.ts";

const stateSchema = z.object({
  value: cloudWatchService.shape("StateValue"),
  reason: z.string(),
  /** JSON. A scaling policy reads the metric's values from it. */
  reasonData: z.string().optional(),
  sinceMs: z.number(),
});
export type AlarmState = z.infer<typeof stateSchema>;

export const alarmSchema = z.object({
  scope: scopeSchema,
  /** As it was last sent, but for its tags. */
  settings: cloudWatchService.shape("PutMetricAlarmInput"),
  configuredAtMs: z.number(),
  state: stateSchema,
  previousState: stateSchema.optional(),
  /** It is not evaluated again before a later period has ended. */
  evaluatedToMs: z.number(),
  tags: tagsSchema,
});
export type Alarm = z.infer<typeof alarmSchema>;

export const alarmArn = (scope: Scope, name: string) => formatArn("cloudwatch", scope, `alarm:${name}`);
export const arnOf = ({ scope, settings }: Alarm) => alarmArn(scope, settings.AlarmName);
export const alarmsIn = (scope: Scope) => joinKey("alarms", scopeKey(scope));

export const alarms = defineCollection<Alarm>({
  name: "alarm",
  schema: alarmSchema,
  idOf: arnOf,
  statusOf: ({ state }) => state.value,
  indexes: ({ scope, settings }) => [{ index: alarmsIn(scope), order: settings.AlarmName }],
  wakes: (alarm, before) => (alarm.settings === before?.settings ? [] : [{ queue: ALARM_QUEUE, id: arnOf(alarm) }]),
  announces: (alarm, before) =>
    before && alarm.state.value !== before.state.value
      ? [{ journal: scopeKey(alarm.scope), kind: "alarm", value: alarm }]
      : [],
});

/** What it watches. One of these queries returns data. */
export function queriesOf(settings: Alarm["settings"]): CloudWatch.MetricDataQuery[] {
  const { Metrics, Namespace, MetricName, Dimensions, Period = 60, Statistic, ExtendedStatistic = "", Unit } = settings;
  const Metric = { Namespace, MetricName, Dimensions };
  return Metrics?.length
    ? Metrics
    : [{ Id: "m", MetricStat: { Metric, Period, Stat: Statistic ?? ExtendedStatistic, Unit } }];
}
