import { QueueWorker } from "@slipway/queues";
import type { AppContext } from "@slipway/service";
import { JOURNAL_QUEUE } from "@slipway/store";
import { DELIVERY_QUEUE } from "./activity.ts";
import { deliver } from "./deliver.ts";
import { dispatch } from "./dispatch.ts";

const REPEAT_WARNING_AFTER_MS = 60_000;

export function createWorkers(appContext: AppContext): QueueWorker[] {
  const { store, transport, log } = appContext;
  const warned = new Set<string>();
  // One broken target would otherwise write a line for every event.
  const warn = (message: string) => {
    if (warned.has(message)) return;
    warned.add(message);
    setTimeout(() => warned.delete(message), REPEAT_WARNING_AFTER_MS).unref();
    log.warn(message);
  };
  const context = { ...appContext, warn };
  const shared = { store, transport, onError: log.failure };
  return [
    new QueueWorker({ ...shared, queue: JOURNAL_QUEUE, concurrency: 2, look: (journal) => dispatch(context, journal) }),
    new QueueWorker({ ...shared, queue: DELIVERY_QUEUE, concurrency: 8, look: (lane) => deliver(context, lane) }),
  ];
}
