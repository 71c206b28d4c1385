import { bindHandlers } from "@slipway/aws-protocol";
import { autoScalingService } from "@slipway/aws-protocol/application-autoscaling";
import { QueueWorker } from "@slipway/queues";
import type { AppContext, Service } from "@slipway/service";
import { SCALING_QUEUE } from "./activity.ts";
import { lookAtTarget } from "./look-at-target.ts";
import * as policies from "./operations/policies.ts";
import * as scheduledActions from "./operations/scheduled-actions.ts";
import * as targets from "./operations/targets.ts";
import { createActionTimers } from "./scheduled-action.ts";

export const handlers = { ...policies, ...scheduledActions, ...targets };

export function createService(context: AppContext): Service {
  const { store, transport, log } = context;
  const timers = createActionTimers(context);
  const look = (id: string) => lookAtTarget(context, id);
  return {
    handlers: bindHandlers(autoScalingService, handlers, context),
    start: () => timers.rescale(),
    workers: [
      timers.worker,
      new QueueWorker({ store, transport, queue: SCALING_QUEUE, concurrency: 4, look, onError: log.failure }),
    ],
  };
}
