import { JobClient } from "../demo/job-client.ts";
import { startSlipway } from "../demo/temporary-slipway.ts";
import { type Measurement, NO_ENGINE, sample } from "./measurement.ts";

const ROUNDS_PER_SAMPLE = 6;
const CONTAINERS = 50;

export const restartWithContainers: Measurement = async ({ slipway: { runtime }, rounds }) => {
  const name = `Start to healthy after kill -9, with ${CONTAINERS} containers`;
  if (runtime.name !== "docker") return [{ name, notRun: NO_ENGINE }];
  await using slipway = await startSlipway("docker");
  const client = await JobClient.create(slipway.url);
  const ids = await Promise.all(Array.from({ length: CONTAINERS }, () => client.submit("adopted", ["sleep", "600"])));
  for (const id of ids) await client.follow(id, { until: "RUNNING", pollMs: 50 });
  const samples = await sample(Math.ceil(rounds / ROUNDS_PER_SAMPLE), () => slipway.restart("SIGKILL"));
  return [{ name, unit: "ms", samples, target: 3_000 }];
};
