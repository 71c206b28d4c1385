import { isoTime } from "@slipway/aws-protocol";
import { describeEventsOf } from "@slipway/service";
import { type AlarmState, alarmSchema, arnOf } from "./alarm.ts";

const toDetail = ({ sinceMs, ...state }: AlarmState) => ({ ...state, timestamp: isoTime(sinceMs) });

export const describeEvent = describeEventsOf(alarmSchema, async (alarm) => ({
  source: "aws.cloudwatch",
  detailType: "CloudWatch Alarm State Change",
  resources: [arnOf(alarm)],
  detail: {
    alarmName: alarm.settings.AlarmName,
    state: toDetail(alarm.state),
    previousState: alarm.previousState && toDetail(alarm.previousState),
    configuration: { description: alarm.settings.AlarmDescription },
  },
}));
