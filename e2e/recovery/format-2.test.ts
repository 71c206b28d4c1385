import { readFileSync } from "node:fs";
import { jobs, LAUNCH_QUEUE, STATUS_SYNC_QUEUE } from "@slipway/batch-state";
import { taskArnOf, taskIndexes, tasks } from "@slipway/ecs-state";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { MIGRATIONS } from "@slipway/migrations";
import { openData, RedisBackend, Store } from "@slipway/store";
import { Redis } from "ioredis";
import { expect, it, onTestFinished } from "vitest";
import { createGate, createHeldQueue, createQueue, endOf, jobReaches } from "../support/jobs.ts";
import { loadData } from "./data-set.ts";
import { OpenSlipway } from "./support.ts";

const { data } = JSON.parse(readFileSync(new URL("fixtures/format-1.json", import.meta.url), "utf8"));

it("migrates the stored fixture to the same data, after a crash at any commit", async () => {
  const server = await startTestRedis();
  const [redis, backend] = [new Redis(server.url), await RedisBackend.connect(server.url)];
  onTestFinished(async () => {
    redis.disconnect();
    backend.close();
    await server.stop();
  });
  const store = new Store(backend);
  const crashingAfter = (commits) => {
    const commit = (given) => (commits-- > 0 ? backend.commit(given) : Promise.reject(new Error("crash")));
    return new Store(
      new Proxy(backend, { get: (_, name) => (name === "commit" ? commit : backend[name].bind(backend)) }),
    );
  };

  let crashes = 0;
  for (let isWhole = false; !isWhole; crashes++) {
    await redis.flushall();
    await loadData(redis, data);
    const [task] = (await store.all(tasks, taskIndexes.stopped)).filter(({ startedBy }) => startedBy?.endsWith("_1"));
    const jobId = task.startedBy.replace("aws-batch/", "").replace("_", ":");
    // The fixture's outbox is empty. These are wake-ups as format 1 left them.
    await store.transact((tx) => {
      tx.wake(STATUS_SYNC_QUEUE, taskArnOf(task));
      tx.wake(LAUNCH_QUEUE, jobId);
    });

    isWhole = await openData(crashingAfter(crashes), MIGRATIONS).then(
      Boolean,
      ({ message }) => message !== "crash" && expect.fail(message),
    );
    await openData(store, MIGRATIONS);

    const id = `${jobId} ${taskArnOf(task)}`;
    expect(await store.get(tasks, task.id)).toEqual({ ...task, watchers: [{ queue: STATUS_SYNC_QUEUE, id }] });
    expect((await store.all(tasks, taskIndexes.stopped)).filter(({ watchers }) => watchers)).toHaveLength(4);
    expect(await redis.zrange("slipway:outbox:status-sync", 0, -1)).toEqual([id]);
    expect(await store.pendingWakes("dependency")).toBe(1);
    expect(await redis.get("slipway:format:current")).toContain('"version":2');
  }
  expect(crashes).toBeGreaterThan(5);
});

it("carries on with format 1's running jobs, and with a dependant that had yet to be told", async () => {
  await using slipway = await new OpenSlipway().start();
  const [queue, held, gate] = [await createQueue(slipway), await createHeldQueue(slipway), createGate(slipway)];
  const array = await queue.submit({ script: gate.wait, arrayProperties: { size: 2 } });
  const dependency = await held.submit();
  const dependant = await queue.submit({ dependsOn: [{ jobId: dependency }] });
  await jobReaches(slipway, dependant, "PENDING");
  for (const index of [0, 1]) await jobReaches(slipway, `${array}:${index}`, "RUNNING");
  await slipway.stop("SIGKILL");

  const { store, redis } = slipway;
  for (const { id } of await store.all(tasks, taskIndexes.live))
    await store.update(tasks, id, (task) => ({ ...task, watchers: undefined }));
  const asInFormat1 = {
    ...jobs,
    indexes: (job) => jobs.indexes(job).filter(({ index }) => !index.startsWith("jobs:ended:")),
    wakes: ({ id }) => [{ queue: LAUNCH_QUEUE, id }],
  };
  await store.update(asInFormat1, dependency, (job) => ({ ...job, status: "SUCCEEDED" }));
  const format = await redis.get("slipway:format:current");
  await redis.set("slipway:format:current", format.replace(/"version":\d+/, '"version":1'));

  // Or the reconciler would make up for a missing watcher.
  await slipway.start(["--zombie-grace-seconds", "3600"]);
  gate.open();
  for (const id of [array, dependant]) expect((await endOf(slipway, id)).status).toBe("SUCCEEDED");
});
