import { spawn } from "node:child_process";
import { once } from "node:events";
import { IMAGE, JobClient } from "../demo/job-client.ts";
import { ExplainedError } from "../demo/program.ts";
import { startSlipway } from "../demo/temporary-slipway.ts";
import { run } from "../engine/programs.ts";
import { compared, type Measurement, NO_ENGINE, timed } from "./measurement.ts";
import { peakResidentMb } from "./process-usage.ts";

const ROUNDS_PER_SAMPLE = 10;
const LINES = 1_000_000;
const COMMAND = ["seq", String(LINES)];

/** Slipway's time runs from SubmitJob to the last line stored, so it includes the printing, which the baseline's does not. */
export const logFlood: Measurement = async ({ slipway: { runtime }, rounds }) => {
  const name = "A million log lines";
  if (runtime.name !== "docker") return [{ name, notRun: NO_ENGINE }];
  await using slipway = await startSlipway("docker");
  const client = await JobClient.create(slipway.url);
  const pairs = [];
  for (let round = 0; round < rounds; round += ROUNDS_PER_SAMPLE) {
    pairs.push({ ours: (await timeJob(client)) / 1000, baseline: (await timeDockerLogs()) / 1000 });
  }
  return [
    ...compared(pairs, { name, baseline: "docker logs", unit: "s", target: 3 }),
    { name: "Slipway's peak memory meanwhile", unit: "MB", samples: [peakResidentMb(slipway.pid)] },
  ];
};

async function timeJob(client: JobClient): Promise<number> {
  const startedAt = performance.now();
  const job = await client.follow(await client.submit("flood", COMMAND), { pollMs: 50 });
  const elapsedMs = performance.now() - startedAt;
  if ((await client.logLines(job)).at(-1) !== String(LINES))
    throw new ExplainedError("The flood's last line is missing.");
  return elapsedMs;
}

async function timeDockerLogs(): Promise<number> {
  const id = await run("docker", ["run", "--detach", IMAGE, ...COMMAND]);
  try {
    await run("docker", ["wait", id]);
    return await timed(() => once(spawn("docker", ["logs", id], { stdio: "ignore" }), "close"));
  } finally {
    await run("docker", ["rm", "--force", id]);
  }
}
