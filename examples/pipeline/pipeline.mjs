// Counts the primes up to 20,000 in three steps: split, map over an array, reduce.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Batch } from "@aws-sdk/client-batch";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";

const NAME = "primes";
const PARTS = 4;
const TRY_AGAIN = 75;

const SPLIT = `
  mkdir "$RUN"
  seq 2 20000 | awk '{ print > (ENVIRON["RUN"] "/part-" int($1 / 100) % ${PARTS}) }'
  echo "wrote $(ls "$RUN" | wc -l) parts"`;

const MAP = `
  part=$AWS_BATCH_JOB_ARRAY_INDEX
  if [ "$part" = 2 ] && [ "$AWS_BATCH_JOB_ATTEMPT" = 1 ]; then echo "failing on purpose"; exit ${TRY_AGAIN}; fi
  awk '{ for (d = 2; d * d <= $1; d++) if ($1 % d == 0) next; primes++ } END { print primes + 0 }' \\
    "$RUN/part-$part" > "$RUN/count-$part"
  echo "found $(cat "$RUN/count-$part")"`;

const REDUCE = `
  awk '{ total += $1 } END { print total " primes up to 20000" }' "$RUN"/count-*
  rm -r "$RUN"`;

// Without an endpoint, the SDK would make these resources in a real account.
if (!process.env.AWS_ENDPOINT_URL) {
  console.error("Set AWS_ENDPOINT_URL and the other variables that `slipway start` prints.");
  process.exit(2);
}

const batch = new Batch();
const logs = new CloudWatchLogs();
const runFolder = `/data/${randomUUID()}`;

async function setUp() {
  const unlessPresent = (error) => {
    if (error.message !== "Object already exists") throw error;
  };
  const computeResources = { type: "EC2", maxvCpus: PARTS, subnets: ["subnet-1"], instanceRole: "ecsInstanceRole" };
  await batch
    .createComputeEnvironment({ computeEnvironmentName: NAME, type: "MANAGED", computeResources })
    .catch(unlessPresent);
  const computeEnvironmentOrder = [{ order: 1, computeEnvironment: NAME }];
  await batch.createJobQueue({ jobQueueName: NAME, priority: 1, computeEnvironmentOrder }).catch(unlessPresent);
  await batch.registerJobDefinition({
    jobDefinitionName: NAME,
    type: "container",
    containerProperties: {
      image: "busybox",
      command: ["sh", "-ec", "Ref::script"],
      resourceRequirements: [
        { type: "VCPU", value: "1" },
        { type: "MEMORY", value: "64" },
      ],
      volumes: [{ name: "data", efsVolumeConfiguration: { fileSystemId: process.env.FILE_SYSTEM_ID ?? "fs-primes" } }],
      mountPoints: [{ sourceVolume: "data", containerPath: "/data" }],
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

async function submit(jobName, script, more) {
  const containerOverrides = { environment: [{ name: "RUN", value: runFolder }] };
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
