import { createClient, type Endpoint, scopeOfArn } from "@slipway/aws-protocol";
import { type Service, watchedAlarmsOf } from "@slipway/ecs-state";

const MOST_NAMES_PER_CALL = 100;

/** Those of a deployment's alarms that have gone off. As on AWS, one that was in ALARM before it began does not count. */
export async function readAlarming(gateway: Endpoint, service: Service): Promise<string[]> {
  const AlarmNames = watchedAlarmsOf(service).slice(0, MOST_NAMES_PER_CALL);
  if (AlarmNames.length === 0) return [];
  const { cloudWatchService } = await import("@slipway/aws-protocol/cloudwatch");
  const request = { AlarmNames, StateValue: "ALARM", MaxRecords: MOST_NAMES_PER_CALL } as const;
  const cloudWatch = createClient(cloudWatchService, gateway);
  const { MetricAlarms = [] } = await cloudWatch(scopeOfArn(service.arn), "DescribeAlarms", request);
  const beganAtMs = service.rollout?.createdAtMs ?? 0;
  return MetricAlarms.flatMap(({ AlarmName = "", StateUpdatedTimestamp = 0 }) =>
    StateUpdatedTimestamp * 1000 >= beganAtMs ? AlarmName : [],
  );
}
