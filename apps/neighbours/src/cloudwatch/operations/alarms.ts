import { type CloudWatch, pageOfIndex, parseJson, refusal, type Scope, toSeconds } from "@slipway/aws-protocol";
import type { Transaction } from "@slipway/store";
import type { CloudWatchOperation as Operation } from "../../operation.ts";
import { addTags } from "../../tags.ts";
import { type Alarm, alarmArn, alarms, alarmsIn, arnOf } from "../alarms/alarm.ts";
import { applyVerdict } from "../alarms/change-state.ts";
import { checkAlarm } from "../alarms/check-alarm.ts";
import { addHistory, history, historyIn } from "../alarms/history.ts";
import { stepMsOf } from "../alarms/look-at-alarm.ts";
import { badToken, badValue, invalid } from "../errors.ts";
import { seriesIdOf } from "../metrics/series.ts";

const DEFAULTS = { ActionsEnabled: true, OKActions: [], AlarmActions: [], InsufficientDataActions: [], Dimensions: [] };

function toWire(alarm: Alarm): CloudWatch.MetricAlarm {
  const { settings, state, configuredAtMs } = alarm;
  return {
    ...settings,
    AlarmArn: arnOf(alarm),
    AlarmConfigurationUpdatedTimestamp: toSeconds(configuredAtMs),
    StateValue: state.value,
    StateReason: state.reason,
    StateReasonData: state.reasonData,
    StateUpdatedTimestamp: toSeconds(state.sinceMs),
    StateTransitionedTimestamp: toSeconds(state.sinceMs),
  };
}

const named = (tx: Transaction, scope: Scope, names: string[]) =>
  tx.getMany(alarms, [...new Set(names.map((name) => alarmArn(scope, name)))]);

/** As on AWS, an update leaves the state and the tags as they are. */
export const putMetricAlarm: Operation<"PutMetricAlarm"> = ({ Tags, ...input }, { store, scope }) =>
  store.transact(async (tx) => {
    checkAlarm(input);
    const before = await tx.get(alarms, alarmArn(scope, input.AlarmName));
    const alarm = tx.put(alarms, {
      scope,
      state: { value: "INSUFFICIENT_DATA", reason: "Unchecked: Initial alarm creation", sinceMs: tx.nowMs },
      evaluatedToMs: 0,
      tags: addTags([], Tags, badValue),
      ...before,
      settings: { ...DEFAULTS, ...input },
      configuredAtMs: tx.nowMs,
    });
    const [type, word] = before ? ["Update", "updated"] : ["Create", "created"];
    await addHistory(tx, store, alarm, ["ConfigurationUpdate", `Alarm "${input.AlarmName}" ${word}`, { type }]);
    return {};
  });

export const deleteAlarms: Operation<"DeleteAlarms"> = ({ AlarmNames }, { store, scope }) =>
  store.transact(async (tx) => {
    for (const alarm of await named(tx, scope, AlarmNames)) {
      tx.delete(alarms, alarm);
      const summary = `Alarm "${alarm.settings.AlarmName}" deleted`;
      await addHistory(tx, store, alarm, ["ConfigurationUpdate", summary, { type: "Delete" }]);
    }
    return {};
  });

/** The state holds for at least one whole step, and until the evaluation after that. */
export const setAlarmState: Operation<"SetAlarmState"> = (input, { store, scope, settings }) =>
  store.transact(async (tx) => {
    const { AlarmName, StateValue: value, StateReason: reason, StateReasonData: reasonData } = input;
    if (reasonData && parseJson(reasonData) === undefined)
      throw refusal("InvalidFormat")("StateReasonData must be valid JSON.");
    const [alarm] = await named(tx, scope, [AlarmName]);
    if (!alarm) throw refusal("ResourceNotFound", 404)(`The alarm ${AlarmName} does not exist.`);
    const evaluatedToMs = tx.nowMs + stepMsOf(alarm, settings.timeScale);
    await applyVerdict(tx, store, { ...alarm, evaluatedToMs }, { value, reason, reasonData });
    return {};
  });

const setActionsEnabled =
  (ActionsEnabled: boolean): Operation<"EnableAlarmActions" | "DisableAlarmActions"> =>
  ({ AlarmNames }, { store, scope }) =>
    store.transact(async (tx) => {
      for (const alarm of await named(tx, scope, AlarmNames))
        tx.put(alarms, { ...alarm, settings: { ...alarm.settings, ActionsEnabled } });
      return {};
    });

export const enableAlarmActions = setActionsEnabled(true);
export const disableAlarmActions = setActionsEnabled(false);

export const describeAlarms: Operation<"DescribeAlarms"> = async (input, { store, scope }) => {
  const { AlarmNames = [], AlarmNamePrefix, AlarmTypes = [], StateValue, ActionPrefix } = input;
  if (AlarmNames.length > 0 && AlarmNamePrefix) throw invalid("AlarmNames and AlarmNamePrefix are mutually exclusive.");
  const wantsRelatives = input.ChildrenOfAlarmName ?? input.ParentsOfAlarmName;
  const wantsAny = !wantsRelatives && (AlarmTypes.length === 0 || AlarmTypes.includes("MetricAlarm"));
  const { items, nextToken } = await pageOfIndex(store, alarms, alarmsIn(scope), {
    limit: input.MaxRecords ?? 100,
    token: input.NextToken,
    refuse: badToken,
    prefix: AlarmNames.length === 1 ? AlarmNames[0] : AlarmNamePrefix,
    where: ({ settings: { AlarmName, AlarmActions, OKActions, InsufficientDataActions }, state }) =>
      wantsAny &&
      (AlarmNames.length === 0 || AlarmNames.includes(AlarmName)) &&
      (!StateValue || state.value === StateValue) &&
      (!ActionPrefix ||
        [AlarmActions, OKActions, InsufficientDataActions].flat().some((arn) => arn?.startsWith(ActionPrefix))),
  });
  return { MetricAlarms: items.map(toWire), CompositeAlarms: [], NextToken: nextToken };
};

export const describeAlarmsForMetric: Operation<"DescribeAlarmsForMetric"> = async (input, { store, scope }) => {
  const matches = ({ settings }: Alarm) =>
    seriesIdOf(scope, settings) === seriesIdOf(scope, input) &&
    (["Statistic", "ExtendedStatistic", "Period", "Unit"] as const).every(
      (name) => input[name] === undefined || input[name] === settings[name],
    );
  return { MetricAlarms: (await store.all(alarms, alarmsIn(scope))).filter(matches).map(toWire) };
};

export const describeAlarmHistory: Operation<"DescribeAlarmHistory"> = async (input, { store, scope }) => {
  const { AlarmName, AlarmTypes = [], HistoryItemType, StartDate = 0, EndDate = Infinity } = input;
  const { items, nextToken } = await pageOfIndex(store, history, historyIn(scope), {
    limit: input.MaxRecords ?? 100,
    token: input.NextToken,
    refuse: badToken,
    reverse: input.ScanBy !== "TimestampAscending",
    where: ({ item: { Timestamp = 0, ...item } }) =>
      (!AlarmName || item.AlarmName === AlarmName) &&
      (AlarmTypes.length === 0 || AlarmTypes.includes("MetricAlarm")) &&
      (!HistoryItemType || item.HistoryItemType === HistoryItemType) &&
      Timestamp >= StartDate &&
      Timestamp <= EndDate,
  });
  return { AlarmHistoryItems: items.map(({ item }) => item), NextToken: nextToken };
};
