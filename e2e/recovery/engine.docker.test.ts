import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { testImage } from "../engine/images.ts";
import { PrivateEngine, privateEngineObstacle } from "../engine/private-engine.ts";
import {
  createGate,
  createJournal,
  createQueue,
  describeJob,
  endOf,
  jobReaches,
  outputOf,
  until,
} from "../support/jobs.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";

// These kill an engine, so it must be one of their own.
describe.skipIf(!process.env.CI && privateEngineObstacle())("when the engine is killed", () => {
  let engine;
  let slipway;
  let queue;
  let marks;
  const ids = {};

  beforeAll(async () => {
    engine = await PrivateEngine.create();
    await testImage("busybox", { DOCKER_HOST: engine.host, TEST_ENGINE: "private" });
    slipway = await new TestSlipway({ ...ON_DOCKER, DOCKER_HOST: engine.host }).shareFolder().start();
    queue = await createQueue(slipway);
    marks = createJournal(slipway);
    const polite = `trap 'exit 0' TERM; echo ready; ${createGate(slipway).wait}`;
    ids.polite = await queue.submit({ script: `${marks.write("polite")}; ${polite}` });
    ids.retried = await queue.submit({
      script: `${marks.write("attempt $AWS_BATCH_JOB_ATTEMPT")}; [ $AWS_BATCH_JOB_ATTEMPT = 2 ] || exec sleep 120`,
      retryStrategy: { attempts: 2 },
    });
    const { container } = await jobReaches(slipway, ids.polite, "RUNNING");
    await jobReaches(slipway, ids.retried, "RUNNING");
    await until(async () => expect(await outputOf(slipway, container)).toEqual(["ready"]));
    await engine.stop("SIGKILL");
  });

  afterAll(async () => {
    await slipway?.[Symbol.asyncDispose]();
    await engine?.[Symbol.asyncDispose]();
  });

  it("says so in health, ends no job, and keeps a new one waiting", async () => {
    await expect.poll(() => slipway.health()).toMatchObject({ code: 200, runtime: { available: false } });
    ids.waiting = await queue.submit({ script: marks.write("waiting") });
    expect((await describeJob(slipway, ids.polite)).status).toBe("RUNNING");
    expect((await describeJob(slipway, ids.waiting)).status).not.toMatch(/RUNNING|SUCCEEDED|FAILED/);
  });

  it("counts the containers that it stops on its return as interrupted, whatever they exit with", async () => {
    await engine.start();
    const job = await endOf(slipway, ids.polite);
    expect(job).toMatchObject({ status: "FAILED", statusReason: "Job interrupted by a Slipway restart" });
    expect(await outputOf(slipway, job.container)).toEqual(["ready"]);
  });

  it("then runs the retry and the job that waited, each once, and leaves no container", async () => {
    for (const id of [ids.retried, ids.waiting]) expect((await endOf(slipway, id)).status).toBe("SUCCEEDED");
    expect(marks.lines().sort()).toEqual(["attempt 1", "attempt 2", "polite", "waiting"]);
    await expect.poll(() => engine.docker("ps", "--all", "--quiet")).toBe("");
  });

  it("does not take an exit on the signal of its orderly shutdown for a success either", async () => {
    const id = await queue.submit({ script: `trap 'exit 0' TERM; echo ready; ${createGate(slipway).wait}` });
    const { container } = await jobReaches(slipway, id, "RUNNING");
    await until(async () => expect(await outputOf(slipway, container)).toEqual(["ready"]));
    await engine.stop("SIGTERM");
    await engine.start();
    const job = await endOf(slipway, id);
    expect(job).toMatchObject({ status: "FAILED", statusReason: "Job interrupted by a Slipway restart" });
    expect(job.container.exitCode).toBeUndefined();
  });
});
