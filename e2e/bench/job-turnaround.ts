import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { IMAGE, JobClient } from "../demo/job-client.ts";
import { ExplainedError, interrupted } from "../demo/program.ts";
import { runBare } from "./bare-engine.ts";
import { batchCall, send } from "./http-load.ts";
import { compared, type Measurement, NO_ENGINE, sample } from "./measurement.ts";
import { startWithoutSpares, WITHOUT_SPARES } from "./without-spares.ts";

/** Slipway removes a container after its job has ended, and that must not slow the next sample. */
const SETTLE_MS = 200;
const POLL_MS = 10;

const docker = (...args: string[]) => promisify(execFile)("docker", args, { signal: interrupted });

/** A job and its baselines take turns, so that a change in the machine's load meets all alike. */
export const jobTurnaround: Measurement = async ({ slipway, rounds }) => {
  const client = await JobClient.create(slipway.url);
  const notRun = slipway.runtime.name === "docker" ? await whyDockerCannotRun() : NO_ENGINE;
  await using plain = notRun ? undefined : await startWithoutSpares();
  const turns = await sample(rounds, async () => ({
    ...(await timeJob(client, slipway.url)),
    commandMs: plain ? await timeDockerRun() : Number.NaN,
    plainMs: plain ? (await timeJob(plain.client, plain.url)).jobMs : Number.NaN,
    apiMs: plain ? await sleep(SETTLE_MS).then(runBare) : Number.NaN,
  }));

  const rowsOf = (name: string, key: "jobMs" | "plainMs", [ofCommand, ofApi]: number[] = []) => {
    const pairs = (baseline: "commandMs" | "apiMs") =>
      turns.map((turn) => ({ ours: turn[key], baseline: turn[baseline] }));
    return [
      ...compared(pairs("commandMs"), { name, baseline: "docker run --rm", unit: "ms", target: ofCommand }),
      ...compared(pairs("apiMs"), { name, baseline: "the engine's API", unit: "ms", target: ofApi }).slice(1),
    ];
  };
  const answer = { name: "SubmitJob's answer", unit: "ms", samples: turns.map(({ answerMs }) => answerMs), target: 20 };
  const job = rowsOf(`SubmitJob to SUCCEEDED (${slipway.runtime.name})`, "jobMs", [1, 1.15]);
  if (notRun) return [answer, ...job.slice(0, 1), { name: "  against docker run", notRun }];
  return [answer, ...job, ...rowsOf(WITHOUT_SPARES, "plainMs")];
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
