import { bindHandlers } from "@slipway/aws-protocol";
import { cloudWatchService } from "@slipway/aws-protocol/cloudwatch";
import { QueueWorker } from "@slipway/queues";
import type { AppContext, Service } from "@slipway/service";
import { ALARM_QUEUE, SAMPLE_QUEUE } from "./activity.ts";
import { lookAtAlarm } from "./alarms/look-at-alarm.ts";
import { lookAtProbe } from "./metrics/sampling.ts";
import * as alarms from "./operations/alarms.ts";
import * as metrics from "./operations/metrics.ts";
import * as tags from "./operations/tags.ts";

export const handlers = { ...alarms, ...metrics, ...tags };

export function createService(context: AppContext): Service {
  const shared = { store: context.store, transport: context.transport, concurrency: 8, onError: context.log.failure };
  return {
    handlers: bindHandlers(cloudWatchService, handlers, context),
    workers: [
      new QueueWorker({ ...shared, queue: ALARM_QUEUE, look: (arn) => lookAtAlarm(context, arn) }),
      new QueueWorker({ ...shared, queue: SAMPLE_QUEUE, look: (id) => lookAtProbe(context, id) }),
    ],
  };
}
