import type { Store, Transaction } from "@slipway/store";
import { signalPolicy } from "../../scaling/alarm-signal.ts";
import { type Alarm, alarms } from "./alarm.ts";
import type { Verdict } from "./evaluate.ts";
import { addHistory } from "./history.ts";

const ACTIONS = { ALARM: "AlarmActions", OK: "OKActions", INSUFFICIENT_DATA: "InsufficientDataActions" } as const;

/** Stores the alarm with this verdict. As on AWS, a scaling policy hears of each, and not only of a change. */
export async function applyVerdict(tx: Transaction, store: Store, alarm: Alarm, verdict: Verdict): Promise<void> {
  const { scope, settings, state: before } = alarm;
  const isChange = verdict.value !== before.value;
  tx.put(alarms, isChange ? { ...alarm, state: { ...verdict, sinceMs: tx.nowMs }, previousState: before } : alarm);
  if (isChange) {
    const [oldState, newState] = [before, verdict].map(({ value, reason }) => ({
      stateValue: value,
      stateReason: reason,
    }));
    const summary = `Alarm updated from ${before.value} to ${verdict.value}`;
    await addHistory(tx, store, alarm, ["StateUpdate", summary, { oldState, newState }]);
  }
  for (const action of settings.ActionsEnabled ? (settings[ACTIONS[verdict.value]] ?? []) : []) {
    const signal = { alarmName: settings.AlarmName, state: verdict.value, reasonData: verdict.reasonData };
    const error = await signalPolicy(tx, scope, action, signal);
    const summary = `${error ? "Failed to execute" : "Successfully executed"} action ${action}`;
    const data = { actionState: error ? "Failed" : "Succeeded", error };
    if (isChange) await addHistory(tx, store, alarm, ["Action", summary, data]);
  }
}
