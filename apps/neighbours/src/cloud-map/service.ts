import { bindHandlers } from "@slipway/aws-protocol";
import { cloudMapService } from "@slipway/aws-protocol/servicediscovery";
import { REGISTRATION_QUEUE } from "@slipway/discovery-state";
import { QueueWorker } from "@slipway/queues";
import type { AppContext, Service } from "@slipway/service";
import * as instances from "./operations/instances.ts";
import * as namespaces from "./operations/namespaces.ts";
import * as receipts from "./operations/receipts.ts";
import * as services from "./operations/services.ts";
import * as tags from "./operations/tags.ts";
import { registerTask } from "./register-task.ts";

export const handlers = { ...instances, ...namespaces, ...receipts, ...services, ...tags };

export function createService(context: AppContext): Service {
  const { store, transport, log } = context;
  const look = (taskId: string) => registerTask(store, taskId);
  return {
    handlers: bindHandlers(cloudMapService, handlers, context),
    workers: [
      new QueueWorker({ store, transport, queue: REGISTRATION_QUEUE, concurrency: 2, look, onError: log.failure }),
    ],
  };
}
