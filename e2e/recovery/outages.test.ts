import { expect, it } from "vitest";
import { refusal } from "../support/clients.ts";
import { createGate, createQueue, describeJob, endOf, jobReaches, outputOf } from "../support/jobs.ts";
import { OpenSlipway, serve } from "./support.ts";

it("answers 503 while Redis is away, and loses nothing that a container did meanwhile", async () => {
  await using slipway = await new OpenSlipway().start();
  const gate = createGate(slipway);
  const queue = await createQueue(slipway);
  const running = await jobReaches(
    slipway,
    await queue.submit({ script: `echo a; ${gate.wait}; echo b; exit 3` }),
    "RUNNING",
  );

  await slipway.server.kill();
  expect(await refusal(queue.submit())).toMatchObject({ name: "ServiceUnavailableException", status: 503 });
  expect(await slipway.health()).toMatchObject({ code: 503, redis: { available: false } });
  gate.open();
  await expect.poll(() => slipway.containerOf(running)).toMatchObject({ running: false });

  await slipway.server.revive();
  await expect.poll(() => slipway.health()).toMatchObject({ code: 200 });
  const job = await endOf(slipway, running.jobId);
  expect(job.container.exitCode).toBe(3);
  expect(await outputOf(slipway, job.container)).toEqual(["a", "b"]);
});

it("disturbs no container when batch alone starts and stops, whatever its flags", async () => {
  await using slipway = await new OpenSlipway().start();
  const queue = await createQueue(slipway);
  const before = await jobReaches(slipway, await queue.submit({ script: "exec sleep 120" }), "RUNNING");
  const batch = await serve(slipway, "batch", "--ecs-url", slipway.url, "--on-restart", "fail");
  await batch.signal("SIGTERM");
  expect(await describeJob(slipway, before.jobId)).toEqual(before);
  expect(await slipway.containerOf(before)).toMatchObject({ running: true });
});

it("hands the engine to a standby when its owner stalls, and the old owner then stands by", async () => {
  await using slipway = await new OpenSlipway().start();
  await using standby = await serve(slipway, "ecs-runtime");
  const gate = createGate(slipway);
  const queue = await createQueue(slipway);
  const running = await jobReaches(slipway, await queue.submit({ script: `echo a; ${gate.wait}; echo b` }), "RUNNING");
  expect(await standby.runtime()).toMatchObject({ available: false, detail: expect.stringContaining("Standing by") });

  process.kill(slipway.process.pid, "SIGSTOP");
  try {
    await expect.poll(standby.runtime).toMatchObject({ available: true });
    gate.open();
    await expect.poll(() => slipway.driver.list()).toEqual([]);
  } finally {
    process.kill(slipway.process.pid, "SIGCONT");
  }
  await expect.poll(async () => (await slipway.health()).runtime.detail).toContain("Standing by");
  const job = await endOf(slipway, running.jobId);
  expect(job.status).toBe("SUCCEEDED");
  expect(await outputOf(slipway, job.container)).toEqual(["a", "b"]);
  expect((await endOf(slipway, await queue.submit())).status).toBe("SUCCEEDED");
});
