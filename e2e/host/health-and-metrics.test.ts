import { join } from "node:path";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { APPS } from "../../apps/cli/src/apps.ts";
import { refusal } from "../support/clients.ts";
import { createQueue, describeJob, endOf } from "../support/jobs.ts";
import { TestSlipway, useSlipway } from "../support/slipway.ts";
import { scrape } from "./prometheus.ts";

const slipway = useSlipway();

describe("health", () => {
  it("gives the state of Redis, the runtime and each service", async () => {
    expect(await slipway.health()).toEqual({
      code: 200,
      status: "ok",
      redis: { available: true },
      runtime: { name: "process", available: true, detail: expect.stringContaining("no isolation") },
      services: Object.fromEntries(APPS.map(({ name }) => [name, "ok"])),
    });
  });

  it("answers HEAD, as some health checks ask", async () => {
    expect((await fetch(`${slipway.url}/_slipway/health`, { method: "HEAD" })).status).toBe(200);
  });

  it("is 503 while Redis is away, as calls are, and 200 when it is back", async () => {
    const redis = await startTestRedis();
    onTestFinished(redis.stop);
    await using own = await new TestSlipway().start(["--redis-url", redis.url]);
    await redis.kill();
    expect(await own.health()).toMatchObject({ code: 503, status: "unavailable", redis: { available: false } });
    expect(await refusal(own.ecs.listClusters({}))).toMatchObject({ name: "ServiceUnavailableException", status: 503 });
    await redis.revive();
    await expect.poll(() => own.health()).toMatchObject({ code: 200, redis: { available: true } });
    expect(own.process.printed.stderr).not.toMatch(/^\s+at /m);
  });
});

describe("with no engine", () => {
  it("warns once, says why in health, serves the control plane and keeps jobs SUBMITTED", async () => {
    await using own = new TestSlipway();
    const socket = join(own.folder, "docker.sock");
    await own.start(["--runtime", "docker"], { DOCKER_HOST: `unix://${socket}` });
    const detail = `The Docker engine is unavailable: connect ENOENT ${socket}`;
    expect(await own.health()).toMatchObject({ code: 200, runtime: { name: "docker", available: false, detail } });

    const queue = await createQueue(own);
    const [waiting, cancelled] = [await queue.submit(), await queue.submit()];
    // Once the later job has been dealt with, the workers have had their chance at the earlier one.
    await own.batch.cancelJob({ jobId: cancelled, reason: "Not needed" });
    expect(await endOf(own, cancelled)).toMatchObject({ status: "FAILED", statusReason: "Not needed" });
    const wakeUpsLeft = async () => (await scrape(own.url))['slipway_batch_queue_depth{queue="launch"}'];
    await expect.poll(wakeUpsLeft).toBe(0);
    expect(await describeJob(own, waiting)).toMatchObject({ status: "SUBMITTED", attempts: [] });

    expect(await own.stop()).toMatchObject({
      code: 0,
      stderr: `warning: ${detail}. Jobs and tasks wait until it answers.\n`,
    });
  });
});

describe("metrics", () => {
  it("are Prometheus text that counts jobs and each service's requests", async () => {
    const queue = await createQueue(slipway);
    await Promise.all(
      ["true", "exit 7", "exit 8"].map(async (script) => endOf(slipway, await queue.submit({ script }))),
    );
    await refusal(slipway.logs.deleteLogGroup({ logGroupName: "missing" }));
    const series = await scrape(slipway.url);
    expect(series).toMatchObject({
      'slipway_batch_jobs{status="SUCCEEDED"}': 1,
      'slipway_batch_jobs{status="FAILED"}': 2,
      'slipway_batch_jobs{status="RUNNING"}': 0,
      'slipway_logs_request_duration_seconds_count{status="400"}': 1,
    });
    expect(series['slipway_ecs_runtime_request_duration_seconds_count{status="200"}']).toBeGreaterThanOrEqual(3);
  });
});
