import { setTimeout as sleep } from "node:timers/promises";
import { JobClient } from "../demo/job-client.ts";
import { runBare } from "./bare-engine.ts";
import { compared, type Measurement, NO_ENGINE, rateAtOnce, timed } from "./measurement.ts";

const ROUNDS_PER_SAMPLE = 15;
const CHILDREN = 200;
const CONCURRENCIES = [2, 4, 8, 16, 32];
const CONTAINERS_PER_TRIAL = 64;
/** For Slipway to remove its last containers, which must not slow the next sample. */
const SETTLE_MS = 5_000;

/** Both sides remove their containers as they go. */
export const arrayRate: Measurement = async ({ slipway, rounds }) => {
  const name = `An array of ${CHILDREN} jobs`;
  if (slipway.runtime.name !== "docker") return [{ name, notRun: NO_ENGINE }];
  const client = await JobClient.create(slipway.url);
  await sleep(SETTLE_MS);
  let best = { concurrency: 0, rate: 0 };
  for (const concurrency of CONCURRENCIES) {
    const rate = await rateAtOnce(concurrency, CONTAINERS_PER_TRIAL, runBare);
    if (rate > best.rate) best = { concurrency, rate };
  }

  const turns: { ours: number; baseline: number }[] = [];
  for (let round = 0; round < rounds; round += ROUNDS_PER_SAMPLE) {
    turns.push({ ours: await rateOfArray(client), baseline: await rateAtOnce(best.concurrency, CHILDREN, runBare) });
  }
  const baseline = `the bare engine, ${best.concurrency} at once`;
  return compared(turns, { name, baseline, unit: "a second", target: 0.9, atLeast: true });
};

async function rateOfArray(client: JobClient): Promise<number> {
  const rate = (CHILDREN * 1000) / (await timed(() => client.runArray(CHILDREN)));
  await sleep(SETTLE_MS);
  return rate;
}
