// Counts the primes up to 20,000 in three steps: split, map over an array, reduce.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Batch } from "@aws-sdk/client-batch";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { S3 } from "@aws-sdk/client-s3";

const NAME = "primes";
const PARTS = 4;
const TRY_AGAIN = 75;

// A real job would use an SDK or the AWS CLI, which find Slipway by the same variable. These need no package.
const S3_HELPERS = `
  async function s3(method, key, body) {
    const response = await fetch([process.env.AWS_ENDPOINT_URL, process.env.RUN, key].join("/"), { method, body });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  }
  const read = async (key) => JSON.parse(await s3("GET", key));
  const write = (key, value) => s3("PUT", key, JSON.stringify(value));
  const parts = [...Array(${PARTS}).keys()];`;

const SPLIT = `
  const numbers = await read("input");
  for (const part of parts) await write("part-" + part, numbers.filter((n) => Math.floor(n / 100) % ${PARTS} === part));
  console.log("wrote " + parts.length + " parts");`;

const MAP = `
  const part = process.env.AWS_BATCH_JOB_ARRAY_INDEX;
  if (part === "2" && process.env.AWS_BATCH_JOB_ATTEMPT === "1") {
    console.log("failing on purpose");
    process.exit(${TRY_AGAIN});
  }
  const isPrime = (n, d = 2) => d * d > n || (n % d !== 0 && isPrime(n, d + 1));
  const count = (await read("part-" + part)).filter((n) => isPrime(n)).length;
  await write("count-" + part, count);
  console.log("found " + count);`;

const REDUCE = `
  const counts = await Promise.all(parts.map((part) => read("count-" + part)));
  const total = counts.reduce((sum, count) => sum + count);
  await write("total", total);
  console.log(total + " primes up to 20000");`;

// Without an endpoint, the SDK would make these resources in a real account.
if (!process.env.AWS_ENDPOINT_URL) {
  console.error("Set AWS_ENDPOINT_URL and the other variables that `slipway start` prints.");
  process.exit(2);
}

const batch = new Batch();
const logs = new CloudWatchLogs();
const s3 = new S3();
const run = randomUUID();

async function setUp() {
  const unlessPresent = (error) => {
    if (error.message !== "Object already exists" && error.name !== "BucketAlreadyOwnedByYou") throw error;
  };
  await s3.createBucket({ Bucket: NAME }).catch(unlessPresent);
  const numbers = Array.from({ length: 19_999 }, (_, i) => i + 2);
  await s3.putObject({ Bucket: NAME, Key: `${run}/input`, Body: JSON.stringify(numbers) });
  const computeResources = {
    type: "EC2",
    maxvCpus: PARTS,
    subnets: ["subnet-1"],
    instanceTypes: ["optimal"],
    securityGroupIds: ["sg-1"],
    instanceRole: "ecsInstanceRole",
  };
  await batch
    .createComputeEnvironment({ computeEnvironmentName: NAME, type: "MANAGED", computeResources })
    .catch(unlessPresent);
  const computeEnvironmentOrder = [{ order: 1, computeEnvironment: NAME }];
  await batch.createJobQueue({ jobQueueName: NAME, priority: 1, computeEnvironmentOrder }).catch(unlessPresent);
  await batch.registerJobDefinition({
    jobDefinitionName: NAME,
    type: "container",
    containerProperties: {
      image: process.env.IMAGE ?? "node:26-alpine",
      command: ["node", "--input-type=module", "--eval", "Ref::script"],
      resourceRequirements: [
        { type: "VCPU", value: "1" },
        { type: "MEMORY", value: "256" },
      ],
    },
    retryStrategy: {
      attempts: 2,
      evaluateOnExit: [
        { onExitCode: String(TRY_AGAIN), action: "RETRY" },
        { onReason: "*", action: "EXIT" },
      ],
    },
  });
}

async function submit(jobName, step, more) {
  const script = S3_HELPERS + step;
  const containerOverrides = { environment: [{ name: "RUN", value: `${NAME}/${run}` }] };
  const job = { jobName, jobQueue: NAME, jobDefinition: NAME, parameters: { script }, containerOverrides };
  return (await batch.submitJob({ ...job, ...more })).jobId;
}

/** Waits for a job's end, and prints what each attempt printed. */
async function report(label, jobId) {
  let job;
  do {
    await sleep(100);
    [job] = (await batch.describeJobs({ jobs: [jobId] })).jobs;
  } while (!job?.stoppedAt);
  for (const [i, { container }] of job.attempts.entries()) {
    const { logStreamName, exitCode, reason } = container;
    const { events = [] } = logStreamName
      ? await logs.getLogEvents({ logGroupName: "/aws/batch/job", logStreamName })
      : {};
    const output = reason ?? events.map(({ message }) => message).join("; ");
    console.log(`${label.padEnd(6)}  attempt ${i + 1}  exit ${String(exitCode ?? "-").padEnd(2)}  ${output}`);
  }
  if (job.status === "FAILED") {
    console.error(`${label} failed: ${job.statusReason}`);
    process.exitCode = 1;
  }
}

await setUp();
// All three are submitted at once. Their dependencies keep them in order.
const split = await submit("split", SPLIT);
const map = await submit("map", MAP, { arrayProperties: { size: PARTS }, dependsOn: [{ jobId: split }] });
const reduce = await submit("reduce", REDUCE, { dependsOn: [{ jobId: map }] });

await report("split", split);
for (let part = 0; part < PARTS; part++) await report(`map:${part}`, `${map}:${part}`);
await report("reduce", reduce);
