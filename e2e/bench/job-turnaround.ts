import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { IMAGE, JobClient } from "../demo/job-client.ts";
import { ExplainedError, interrupted } from "../demo/program.ts";
import { runBare } from "./bare-engine.ts";
import { batchCall, send } from "./http-load.ts";
import { compared, type Measurement, NO_ENGINE, sample } from "./measurement.ts";

/** Slipway removes a container after its job has ended, and that must not slow the next sample. */
const SETTLE_MS = 200;
const POLL_MS = 10;

const docker = (...args: string[]) => promisify(execFile)("docker", args, { signal: interrupted });

/** A job and its baselines take turns, so that a change in the machine's load meets all alike. */
export const jobTurnaround: Measurement = async ({ slipway, rounds }) => {
  const client = await JobClient.create(slipway.url);
  const notRun = slipway.runtime.name === "docker" ? await whyDockerCannotRun() : NO_ENGINE;
  const turns = await sample(rounds, async () => ({
    ...(await timeJob(client, slipway.url)),
    commandMs: notRun ? Number.NaN : await timeDockerRun(),
    apiMs: notRun ? Number.NaN : await sleep(SETTLE_MS).then(runBare),
  }));

  const name = `SubmitJob to SUCCEEDED (${slipway.runtime.name})`;
  const against = (key: "commandMs" | "apiMs", baseline: string, target: number) => {
    const pairs = turns.map((turn) => ({ ours: turn.jobMs, baseline: turn[key] }));
    return compared(pairs, { name, baseline, unit: "ms", target }).slice(1);
  };
  return [
    { name: "SubmitJob's answer", unit: "ms", samples: turns.map(({ answerMs }) => answerMs), target: 20 },
    { name, unit: "ms", samples: turns.map(({ jobMs }) => jobMs) },
    ...(notRun
      ? [{ name: "  against docker run", notRun }]
      : [...against("commandMs", "docker run --rm", 1), ...against("apiMs", "the engine's API", 1.15)]),
  ];
};

function whyDockerCannotRun(): Promise<string | undefined> {
  return docker("version").then(
    () => undefined,
    () => "the docker command is missing, or does not reach the engine",
  );
}

async function timeJob(client: JobClient, url: string): Promise<{ answerMs: number; jobMs: number }> {
  await sleep(SETTLE_MS);
  const startedAt = performance.now();
  const jobId = await client.submit("bench", ["true"]);
  const answerMs = performance.now() - startedAt;
  const describe = batchCall("DescribeJobs", { jobs: [jobId] });
  // Not through the SDK: at this rate it takes most of a core from the engine, which the baselines do not suffer.
  while (!/"status":"(SUCCEEDED|FAILED)"/.test(await send(url, describe))) await sleep(POLL_MS);
  const jobMs = performance.now() - startedAt;
  const { status, statusReason } = await client.follow(jobId);
  if (status !== "SUCCEEDED") throw new ExplainedError(`A job that runs true ended ${status}: ${statusReason}`);
  return { answerMs, jobMs };
}

async function timeDockerRun(): Promise<number> {
  await sleep(SETTLE_MS);
  const startedAt = performance.now();
  await docker("run", "--rm", IMAGE, "true");
  return performance.now() - startedAt;
}
