import type { QueueWorker } from "@slipway/queues";
import type { Sample } from "./module.ts";

export async function queueSamples(workers: QueueWorker[]): Promise<Sample[]> {
  if (workers.length === 0) return [];
  const stats = await Promise.all(workers.map((worker) => worker.stats()));
  const sample = (name: string, help: string, figure: "depth" | "looks" | "lookSeconds"): Sample => ({
    name,
    help,
    values: stats.map((each) => ({ labels: { queue: each.queue }, value: each[figure] })),
  });
  return [
    sample("queue_depth", "Wake-ups not yet settled, timers included.", "depth"),
    sample("queue_looks_total", "Wake-ups acted on.", "looks"),
    sample("queue_look_seconds_total", "Time spent acting on wake-ups.", "lookSeconds"),
  ];
}
