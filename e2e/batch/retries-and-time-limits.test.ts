import { beforeAll, describe, expect, it } from "vitest";
import { scrape } from "../host/prometheus.ts";
import {
  createGate,
  createQueue,
  describeJob,
  endOf,
  jobReaches,
  outputOf,
  registerDefinition,
  sized,
} from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";

// Ten minutes pass in half a second.
const slipway = useSlipway(["--time-scale", "1200"]);

const TIMED_OUT = "Job attempt duration exceeded timeout";
const exitCodesOf = ({ attempts }) => attempts.map(({ container }) => container.exitCode);

let queue;
beforeAll(async () => {
  queue = await createQueue(slipway);
});

describe("retries", () => {
  it("give each attempt its own task, exit code and log stream", async () => {
    const jobDefinition = await registerDefinition(slipway, { retryStrategy: { attempts: 5 } });
    const script = "echo try $AWS_BATCH_JOB_ATTEMPT; exit $((3 - AWS_BATCH_JOB_ATTEMPT))";
    const job = await endOf(slipway, await queue.submit({ jobDefinition, script }));
    expect([job.status, exitCodesOf(job)]).toEqual(["SUCCEEDED", [2, 1, 0]]);
    const containers = job.attempts.map(({ container }) => container);
    expect(await Promise.all(containers.map((each) => outputOf(slipway, each)))).toEqual([
      ["try 1"],
      ["try 2"],
      ["try 3"],
    ]);
    expect(new Set(containers.map(({ taskArn }) => taskArn)).size).toBe(3);
    expect(job.container).toMatchObject(containers[2]);
  });

  const catchAll = { onReason: "*", action: "EXIT" };

  it.each([
    ["end with the attempts when no rule matches", [{ onExitCode: "1", action: "EXIT" }], [11, 12, 13]],
    ["follow the first rule that matches", [{ onExitCode: "11", action: "retry" }, catchAll], [11, 12]],
    [
      "skip a plain failure under a rule for lost hosts",
      [{ onStatusReason: "Host EC2*", action: "RETRY" }, catchAll],
      [11],
    ],
  ])("%s", async (_, evaluateOnExit, exitCodes) => {
    const retryStrategy = { attempts: 3, evaluateOnExit };
    const job = await endOf(slipway, await queue.submit({ retryStrategy, script: "exit 1$AWS_BATCH_JOB_ATTEMPT" }));
    expect([job.status, exitCodesOf(job)]).toEqual(["FAILED", exitCodes]);
  });

  it("match the reason of a container that could not start", async () => {
    const evaluateOnExit = [{ onReason: "CannotStartContainerError*", action: "RETRY" }, catchAll];
    const submission = {
      retryStrategy: { attempts: 2, evaluateOnExit },
      containerOverrides: { command: ["no-such-program"] },
    };
    expect((await endOf(slipway, await queue.submit(submission))).attempts).toHaveLength(2);
  });

  it("wait as RUNNABLE with no stoppedAt, and can be cancelled there", async () => {
    const [own, gate] = [await createQueue(slipway), createGate(slipway)];
    const jobId = await own.submit({ script: `${gate.wait}; exit 1`, retryStrategy: { attempts: 2 } });
    await jobReaches(slipway, jobId, "RUNNING");
    await own.hold();
    gate.open();
    const waiting = await jobReaches(slipway, jobId, "RUNNABLE");
    expect([exitCodesOf(waiting), waiting.stoppedAt, waiting.container.exitCode]).toEqual([[1], undefined, undefined]);
    await slipway.batch.cancelJob({ jobId, reason: "Enough" });
    expect(await describeJob(slipway, jobId)).toMatchObject({ status: "FAILED", statusReason: "Enough" });
  });
});

describe("a timeout", () => {
  it("ends a job with no retry, and each child of an array", async () => {
    const timeout = { attemptDurationSeconds: 60 };
    const jobDefinition = await registerDefinition(slipway, { timeout, retryStrategy: { attempts: 2 } });
    const plain = await queue.submit({ jobDefinition, script: "exec sleep 600" });
    const array = await queue.submit({ timeout, script: "exec sleep 600", arrayProperties: { size: 2 } });
    expect((await endOf(slipway, array)).statusReason).toBe("Array Child Job failed");
    for (const id of [plain, `${array}:0`, `${array}:1`]) {
      expect(await endOf(slipway, id)).toMatchObject({
        status: "FAILED",
        statusReason: TIMED_OUT,
        timeout,
        attempts: [{ statusReason: TIMED_OUT }],
      });
    }
  });

  it("is replaced by the submission's, and leaves no timer behind a job that ends in time", async () => {
    const gate = createGate(slipway);
    const jobDefinition = await registerDefinition(slipway, { timeout: { attemptDurationSeconds: 60 } });
    const id = await queue.submit({
      jobDefinition,
      script: gate.wait,
      timeout: { attemptDurationSeconds: 2_000_000_000 },
    });
    await jobReaches(slipway, id, "RUNNING");
    // By the end of this one, the definition's timeout has passed.
    await endOf(slipway, await queue.submit({ jobDefinition, script: "exec sleep 600" }));
    gate.open();
    expect((await endOf(slipway, id)).status).toBe("SUCCEEDED");
    await expect.poll(() => scrape(slipway.url)).toMatchObject({ 'slipway_batch_queue_depth{queue="launch"}': 0 });
  });
});

it("cancels a blocked job at the queue's time limit for that reason alone, which frees those behind it", async () => {
  const code = "MISCONFIGURATION:COMPUTE_ENVIRONMENT_MAX_RESOURCE";
  const limited = await createQueue(slipway, {
    resources: { maxvCpus: 2, instanceTypes: ["m5.large"] },
    jobStateTimeLimitActions: [{ reason: code, state: "RUNNABLE", maxTimeSeconds: 600, action: "CANCEL" }],
  });
  const submitSized = (...size) => limited.submit({ containerOverrides: { resourceRequirements: sized(...size) } });
  const [tooWide, small, tooLarge] = [await submitSized(4, 64), await limited.submit(), await submitSized(1, 9000)];
  const cancelled = await endOf(slipway, tooWide);
  expect(cancelled).toMatchObject({
    status: "FAILED",
    statusReason: `Canceled by JobStateTimeLimit action due to reason: ${code}`,
  });
  expect(cancelled.stoppedAt - cancelled.createdAt).toBeGreaterThanOrEqual(490);
  expect((await endOf(slipway, small)).status).toBe("SUCCEEDED");
  expect(await describeJob(slipway, tooLarge)).toMatchObject({
    status: "RUNNABLE",
    statusReason: expect.stringContaining("JOB_RESOURCE_REQUIREMENT"),
  });
});
