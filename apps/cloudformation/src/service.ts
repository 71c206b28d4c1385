import { bindHandlers } from "@slipway/aws-protocol";
import { cloudFormationService } from "@slipway/aws-protocol/cloudformation";
import { QueueWorker } from "@slipway/queues";
import type { AppContext, Service } from "@slipway/service";
import { Provisioner } from "./engine/provisioner.ts";
import { applyInitTemplate } from "./init.ts";
import * as operations from "./operations/index.ts";
import { STACK_QUEUE } from "./state/stack.ts";
import { loadResourceTypes } from "./types/known-types.ts";

const MOST_BODY_BYTES = 51_200;

export async function createService(context: AppContext): Promise<Service> {
  await loadResourceTypes(context.modules);
  const { store, transport, settings, gateway, log } = context;
  const provisioner = new Provisioner(context);
  const look = (stackId: string) => provisioner.look(stackId);
  const worker = new QueueWorker({ store, transport, queue: STACK_QUEUE, concurrency: 8, look, onError: log.failure });
  return {
    handlers: bindHandlers(cloudFormationService, operations, {
      store,
      settings,
      gateway,
      mostBodyBytes: MOST_BODY_BYTES,
    }),
    workers: [worker],
    async seed() {
      if (settings.init !== undefined) await applyInitTemplate(context, settings.init);
    },
    stop: () => provisioner.release(),
  };
}
