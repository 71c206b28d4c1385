import { expect } from "vitest";
import { createGate, createQueue, jobReaches, outputOf, taskOf, until } from "../support/jobs.ts";

export const INTERRUPTED = { status: "FAILED", statusReason: "Job interrupted by a Slipway restart" };

/** Running jobs that exit 0 on SIGTERM, as well as when told to `finish`. */
export async function startPoliteJobs(slipway, count) {
  const queue = await createQueue(slipway);
  const start = async () => {
    const gate = createGate(slipway);
    const jobId = await queue.submit({ script: `trap 'exit 0' TERM; echo ready; ${gate.wait}` });
    const { container } = await jobReaches(slipway, jobId, "RUNNING");
    await until(async () => expect(await outputOf(slipway, container)).toEqual(["ready"]));
    const { containers } = await taskOf(slipway, container);
    return { jobId, containerId: containers[0].runtimeId, finish: gate.open };
  };
  return Promise.all(Array.from({ length: count }, start));
}
