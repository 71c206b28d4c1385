import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { newChild, recordChildrenCreated, settleArray } from "./array-transitions.ts";
import { applyReport, lostAttempt, place } from "./attempt-transitions.ts";
import { isFinished, jobSchema } from "./job.ts";
import { rankOf } from "./lanes.ts";
import { admit, interruptIfStale, JOB_INTERRUPTED, requestStop, resolveDependency } from "./waiting-transitions.ts";

const CAUSES = ["cancel", "terminate", "timeout", "queue-deleted", "restart"];
const environment = { computeEnvironmentArn: "e", ecsClusterArn: "arn:aws:ecs:us-east-1:000000000000:cluster/c" };
const context = { spec: { retryStrategy: { attempts: 3 } }, generation: 0, nowMs: 500, timeScale: 1 };

const aJob = (fields) => ({
  ...{ id: "job", name: "job", queueArn: "q", definitionArn: "d", order: "1", generation: 0 },
  ...{ status: "SUBMITTED", createdAtMs: 100, waitingFor: [], attempts: [] },
  demand: { platform: "EC2", milliVcpus: 1000, memoryMiB: 4, gpus: 0 },
  ...fields,
});
const stop = (job, cause) => requestStop(job, { cause, reason: cause }, 400);
const started = (job, startedAtMs = 200) => ({
  taskArn: job.placement?.taskArn ?? "none",
  startedAtMs,
  containers: [],
});
const exited = (job, exitCode, { cause = "exited", startedAtMs = 200, stoppedAtMs = 300 } = {}) => ({
  ...started(job, startedAtMs),
  end: { cause, reason: "Exited", stoppedAtMs },
  containers: [{ name: "default", exitCode }],
});

const submitted = aJob();
const pending = admit(aJob({ waitingFor: ["a", "b"] }), 110);
const runnable = admit(submitted, 110);
const starting = place(runnable, environment, 120);
const running = applyReport(starting, started(starting), context);

describe("a waiting job", () => {
  it("is runnable when its last dependency succeeds, and fails with its first that fails", () => {
    const halfway = resolveDependency(pending, "a", true, 200);
    expect([halfway.status, resolveDependency(halfway, "b", true, 300).status]).toEqual(["PENDING", "RUNNABLE"]);
    expect(resolveDependency(halfway, "a", false, 300)).toBe(halfway);
    expect(resolveDependency(pending, "a", false, 200)).toMatchObject({
      status: "FAILED",
      stoppedAtMs: 200,
      waitingFor: [],
    });
  });

  it("is interrupted only by a later generation", () => {
    expect(interruptIfStale(pending, 0, 200)).toBe(pending);
    expect(interruptIfStale(pending, 1, 200)).toMatchObject({ status: "FAILED", statusReason: JOB_INTERRUPTED });
  });
});

it.each([
  ["cancel", ["FAILED", "PENDING, marked", "FAILED", "STARTING", "RUNNING"]],
  ["terminate", ["FAILED", "PENDING, marked", "FAILED", "STARTING, marked", "RUNNING, marked"]],
  ["queue-deleted", ["FAILED", "FAILED", "FAILED", "STARTING, marked", "RUNNING, marked"]],
])("applies a %s stop in each state", (cause, outcomes) => {
  const stopped = [submitted, pending, runnable, starting, running].map((job) => stop(job, cause));
  expect(stopped.map((job) => (job.stop && !isFinished(job) ? `${job.status}, marked` : job.status))).toEqual(outcomes);
  for (const job of stopped) expect(stop(job, cause)).toBe(job);
});

describe("an attempt's end", () => {
  const terminated = stop(running, "terminate");

  it.each([
    ["exit 0", running, exited(running, 0), "SUCCEEDED", "Exited"],
    ["exit 1", running, exited(running, 1), "RUNNABLE", undefined],
    ["no exit code", running, exited(running, undefined), "RUNNABLE", undefined],
    ["a lost task", running, lostAttempt(running.placement), "RUNNABLE", undefined],
    ["exit 0 before a stop landed", terminated, exited(running, 0), "SUCCEEDED", "Exited"],
    ["exit 0 on the stop's signal", terminated, exited(running, 0, { cause: "other" }), "FAILED", "terminate"],
    ["exit 1 after a timeout", stop(running, "timeout"), exited(running, 1), "FAILED", "timeout"],
  ])("with %s", (_, job, report, status, statusReason) => {
    expect(applyReport(job, report, context)).toMatchObject({
      status,
      statusReason,
      placement: undefined,
      attempts: [{}],
    });
  });

  it("is not retried for a job from before the restart marker", () => {
    const job = applyReport(running, lostAttempt(running.placement), { ...context, generation: 1 });
    expect(job).toMatchObject({ status: "FAILED", statusReason: JOB_INTERRUPTED });
  });

  it("makes later reports of that task count for nothing", () => {
    const second = place(applyReport(running, exited(running, 1), context), environment, 600);
    expect(applyReport(second, exited(running, 0), context)).toBe(second);
  });
});

describe("an array's parent", () => {
  const parent = aJob({ array: { size: 12, created: 0, sequential: false, pairedWith: [] } });
  const settle = (job, counts) => settleArray(job, new Map(Object.entries(counts)), 500);

  it.each([
    [12, { SUCCEEDED: 12 }, "SUCCEEDED"],
    [12, { SUCCEEDED: 11, FAILED: 1 }, "FAILED"],
    [12, { FAILED: 11, RUNNING: 1 }, "PENDING"],
    [5, { SUCCEEDED: 5 }, "SUBMITTED"],
  ])("with %i children made and %j is %s", (created, counts, status) => {
    expect(settle(recordChildrenCreated(parent, created), counts).status).toBe(status);
  });

  it("fails if stopped half made, though every child made has succeeded", () => {
    const stopped = stop(recordChildrenCreated(parent, 5), "cancel");
    expect(settle(stopped, { SUCCEEDED: 5 })).toMatchObject({ status: "FAILED", statusReason: "cancel" });
  });

  it("sends a stronger stop to its children again, and never a weaker one", () => {
    const cancelled = stop(parent, "cancel");
    const terminated = stop({ ...cancelled, array: { ...cancelled.array, stopSentTo: 12 } }, "terminate");
    expect(terminated).toMatchObject({ stop: { cause: "terminate" }, array: { stopSentTo: 0 } });
    expect(stop(terminated, "cancel")).toBe(terminated);
  });

  it("has its children ranked by index, ahead of the next job", () => {
    const ranks = [newChild(parent, 2), newChild(parent, 10), aJob({ order: "2" })].map(rankOf);
    expect(ranks).toEqual(ranks.toSorted());
  });
});

it("keeps a job sound through any sequence of events, with clocks that disagree", () => {
  const time = fc.nat(1000);
  const event = fc.oneof(
    time.map((nowMs) => (job) => admit(job, nowMs)),
    fc.tuple(fc.constantFrom("a", "b"), fc.boolean(), time).map((args) => (job) => resolveDependency(job, ...args)),
    {
      weight: 4,
      arbitrary: time.map((nowMs) => (job) => (job.status === "RUNNABLE" ? place(job, environment, nowMs) : job)),
    },
    time.map((atMs) => (job) => applyReport(job, started(job, atMs), context)),
    {
      weight: 4,
      arbitrary: fc.tuple(fc.nat(2), time, time).map(
        ([code, startedAtMs, stoppedAtMs]) =>
          (job) =>
            applyReport(job, exited(job, code, { startedAtMs, stoppedAtMs }), context),
      ),
    },
    fc.constantFrom(...CAUSES).map((cause) => (job) => stop(job, cause)),
  );
  fc.assert(
    fc.property(
      fc.constantFrom(submitted, pending, runnable),
      fc.array(event, { maxLength: 30, size: "max" }),
      (first, events) => {
        let job = first;
        for (const apply of events) {
          const next = apply(job);
          if (isFinished(job)) expect(next).toBe(job);
          if (job.stop && !job.placement) expect(next.placement).toBeUndefined();
          job = next;
          expect(Boolean(job.placement)).toBe(["STARTING", "RUNNING"].includes(job.status));
          expect(job.stoppedAtMs !== undefined).toBe(isFinished(job));
        }
        expect(jobSchema.parse(job)).toEqual(job);
        expect(job.attempts.length).toBeLessThanOrEqual(3);
        expect(job.status === "SUCCEEDED").toBe(job.attempts.at(-1)?.containers[0].exitCode === 0);
        const times = [
          job.createdAtMs,
          ...job.attempts.flatMap((each) => [each.startedAtMs, each.stoppedAtMs]),
          job.stoppedAtMs ?? Infinity,
        ];
        expect(times).toEqual(times.toSorted((a, b) => a - b));
      },
    ),
  );
});
