import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { testImage } from "../engine/images.ts";
import { PrivateEngine, privateEngineObstacle } from "../engine/private-engine.ts";
import { endOf } from "../support/jobs.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";
import { INTERRUPTED, startPoliteJobs } from "./polite-jobs.ts";

describe.skipIf(!process.env.CI && privateEngineObstacle())("when the engine shuts down", () => {
  let engine;
  let slipway;

  beforeAll(async () => {
    engine = await PrivateEngine.create();
    await testImage("busybox", { DOCKER_HOST: engine.host, TEST_ENGINE: "private" });
    slipway = await new TestSlipway({ ...ON_DOCKER, DOCKER_HOST: engine.host }).shareFolder().start();
  });

  afterAll(async () => {
    await slipway?.[Symbol.asyncDispose]();
    await engine?.[Symbol.asyncDispose]();
  });

  it("interrupts each of many jobs that exit 0 on its signal", async () => {
    const jobs = await startPoliteJobs(slipway, 8);
    await engine.stop("SIGTERM");
    await engine.start();
    for (const { jobId } of jobs) expect(await endOf(slipway, jobId)).toMatchObject(INTERRUPTED);
  });

  it.each([
    ["was written down", () => undefined],
    ["nobody remembers", () => rmSync(join(slipway.dataDir, "container-events"), { recursive: true, force: true })],
  ])("interrupts a job whose signal %s, after a restart of Slipway too", async (_, forget) => {
    const [{ jobId }] = await startPoliteJobs(slipway, 1);
    await slipway.stop("SIGKILL");
    await engine.stop("SIGTERM");
    await engine.start();
    forget();
    await slipway.start();
    expect(await endOf(slipway, jobId)).toMatchObject(INTERRUPTED);
  });
});
