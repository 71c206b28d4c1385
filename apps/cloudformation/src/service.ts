import { createApi } from "@slipway/aws-protocol";
import { cloudFormationService } from "@slipway/aws-protocol/cloudformation";
import { QueueWorker } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import { Provisioner } from "./engine/provisioner.ts";
import * as operations from "./operations/index.ts";
import { STACK_QUEUE } from "./state/stack.ts";

const MOST_BODY_BYTES = 51_200;

/** Starts the worker, and gives the API. */
export function startService(context: AppContext) {
  const { store, transport, settings, gateway, log } = context;
  const provisioner = new Provisioner(context);
  const look = (stackId: string) => provisioner.look(stackId);
  const worker = new QueueWorker({ store, transport, queue: STACK_QUEUE, concurrency: 8, look, onError: log.failure });
  worker.start();
  return {
    api: createApi(
      cloudFormationService,
      operations,
      { store, settings, gateway, mostBodyBytes: MOST_BODY_BYTES },
      () => import("./coverage.ts"),
    ),
    async stop() {
      await worker.stop();
      await provisioner.release();
    },
  };
}
