import { IMAGE, JobClient } from "./job-client.ts";
import { ExplainedError, runProgram } from "./program.ts";
import { startOnBestRuntime } from "./temporary-slipway.ts";

/** Each sleeps so that it can be seen RUNNING. */
const JOBS = [
  { name: "passing", script: 'echo "Hello from job $AWS_BATCH_JOB_ID"; sleep 1', status: "SUCCEEDED", exitCode: 0 },
  { name: "failing", script: 'echo "Something went wrong" >&2; sleep 1; exit 7', status: "FAILED", exitCode: 7 },
];

await runProgram(async () => {
  // An engine in a virtual machine could not mount a temporary data folder for Redis.
  await using slipway = await startOnBestRuntime(["--ephemeral"]);
  console.log(`Slipway is at ${slipway.url}, and keeps nothing when it stops.`);
  if (slipway.runtime.name === "docker") console.log(`The image is ${IMAGE}. It is pulled if the engine lacks it.`);
  const client = await JobClient.create(slipway.url);

  for (const { name, script, status, exitCode } of JOBS) {
    console.log(`\nThe ${name} job: ${script}`);
    const submittedAt = performance.now();
    const elapsed = () => `${((performance.now() - submittedAt) / 1000).toFixed(2)} s`;
    const jobId = await client.submit(name, ["sh", "-c", script]);
    const job = await client.follow(jobId, { onStatus: (seen) => console.log(`  ${elapsed().padEnd(10)} ${seen}`) });
    const lines = await client.logLines(job);
    for (const line of lines) console.log(`  log        ${line}`);
    console.log(`  exit code  ${job.container?.exitCode ?? "none"}`);
    console.log(`  reason     ${job.container?.reason ?? job.statusReason}`);
    if (job.status !== status || job.container?.exitCode !== exitCode || lines.length === 0) {
      throw new ExplainedError(`The ${name} job should have logged a line and ended ${status} with code ${exitCode}.`);
    }
  }
  console.log("\nBoth jobs ended as expected. To run your own: npm start");
});
