import { redisUrlOf } from "@slipway/managed-redis/testing";
import { Redis } from "ioredis";
import { JobClient } from "../demo/job-client.ts";
import { startSlipway } from "../demo/temporary-slipway.ts";
import { batchCall, rateOf } from "./http-load.ts";
import { compared, type Measurement, type Row, sample } from "./measurement.ts";

const ROUNDS_PER_SAMPLE = 6;
const FEW_JOBS = 1_000;
const MANY_JOBS = 100_000;
const CALLS_PER_SAMPLE = 800;
const FINISHED_JOBS = 100;

async function startWithJobs(count: number) {
  const slipway = await startSlipway("process");
  try {
    const client = await JobClient.create(slipway.url);
    await client.hold();
    const jobId = await client.submit("first", ["true"]);
    await rateOf(slipway.url, batchCall("SubmitJob", client.submission("stored", ["true"])), count);
    await client.allAdmitted();
    const calls = {
      DescribeJobs: batchCall("DescribeJobs", { jobs: [jobId] }),
      ListJobs: batchCall("ListJobs", { jobQueue: client.queue, jobStatus: "RUNNABLE", maxResults: 100 }),
    };
    const timeMs = async (name: keyof typeof calls) =>
      1000 / (await rateOf(slipway.url, calls[name], CALLS_PER_SAMPLE));
    return { slipway, timeMs, [Symbol.asyncDispose]: slipway[Symbol.asyncDispose] };
  } catch (error) {
    await slipway[Symbol.asyncDispose]();
    throw error;
  }
}

/** The jobs are all still waiting, which asks more of a start than finished ones do. */
export const storedJobs: Measurement = async ({ rounds }) => {
  const count = Math.ceil(rounds / ROUNDS_PER_SAMPLE);
  await using few = await startWithJobs(FEW_JOBS);
  await using many = await startWithJobs(MANY_JOBS);
  const rows: Row[] = [];
  for (const call of ["DescribeJobs", "ListJobs"] as const) {
    const pairs = await sample(count, async () => ({
      ours: await many.timeMs(call),
      baseline: await few.timeMs(call),
    }));
    rows.push(...compared(pairs, { name: `${call} with 100,000 jobs`, baseline: "1,000", unit: "ms", target: 1.5 }));
  }
  const samples = await sample(count, () => many.slipway.restart("SIGTERM"));
  return [...rows, { name: "Start to healthy with 100,000 jobs", unit: "ms", samples, target: 3_000 }];
};

/** All that Redis holds for a job: its record, its spec, its ECS task, its empty log stream and their indexes. */
export const jobSize: Measurement = async () => {
  const name = "A finished job in Redis, without logs";
  await using slipway = await startSlipway("process");
  const redisUrl = redisUrlOf(slipway.dataDir);
  if (!redisUrl) return [{ name, notRun: "Redis runs in a container" }];
  const client = await JobClient.create(slipway.url);
  const bytesAfterMore = async () => {
    const ids = await Promise.all(Array.from({ length: FINISHED_JOBS }, () => client.submit("sized", ["true"])));
    for (const id of ids) await client.follow(id, { pollMs: 50 });
    return lastingBytes(redisUrl);
  };
  // Redis packs a small index more tightly than the large one that it becomes.
  await bytesAfterMore();
  const before = await bytesAfterMore();
  return [{ name, unit: "bytes", samples: [((await bytesAfterMore()) - before) / FINISHED_JOBS], target: 4_000 }];
};

/** Without the keys that expire by themselves, which are commits' receipts. */
async function lastingBytes(redisUrl: string): Promise<number> {
  const redis = new Redis(redisUrl);
  try {
    const bytesOf = async (key: string) =>
      (await redis.pttl(key)) === -1 ? Number(await redis.memory("USAGE", key, "SAMPLES", 0)) : 0;
    return (await Promise.all((await redis.keys("*")).map(bytesOf))).reduce((sum, bytes) => sum + bytes, 0);
  } finally {
    redis.disconnect();
  }
}
