import { jobCounters, jobIndexes, jobQueues, jobs } from "@slipway/batch-state";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { RedisBackend, Store } from "@slipway/store";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { admitJobs } from "../scheduler/admission-pass.ts";
import { dependOn, releaseWaitersOfQueue } from "./dependencies.ts";

const scope = { account: "000000000000", region: "us-east-1" };
const queueArn = "arn:aws:batch:us-east-1:000000000000:job-queue/q";

let redis;
let backend;
let store;

beforeAll(async () => {
  redis = await startTestRedis();
  backend = await RedisBackend.connect(redis.url);
  store = new Store(backend);
  const queue = { jobQueueName: "q", jobQueueArn: queueArn, state: "ENABLED", status: "VALID", priority: 1, tags: {} };
  await store.transact((tx) =>
    tx.put(jobQueues, { ...queue, computeEnvironmentOrder: [], jobStateTimeLimitActions: [] }),
  );
});

afterAll(async () => {
  await backend.close();
  await redis.stop();
});

function submit(id, { dependency, size, sequential = false } = {}) {
  const job = {
    ...{ id, name: id, queueArn, definitionArn: "d" },
    ...{ order: store.nextOrder(), generation: 0, status: "SUBMITTED", createdAtMs: 0, waitingFor: [], attempts: [] },
    demand: { platform: "EC2", milliVcpus: 1000, memoryMiB: 4, gpus: 0 },
    array: size && { size, created: 0, sequential, pairedWith: [] },
  };
  return store.transact(async (tx) => tx.put(jobs, dependency ? await dependOn(tx, job, dependency) : job));
}

const admitSome = () => admitJobs(store, scope);
const end = (id, status) => store.update(jobs, id, (job) => ({ ...job, status }));
const childrenOf = async (id) => Object.fromEntries(await store.counters(jobCounters.children(id)));

it("releases the children that are made while their parent's dependency is being passed on", async () => {
  await submit("first");
  await submit("array", { dependency: "first", size: 3 });
  await end("first", "SUCCEEDED");
  const range = backend.range.bind(backend);
  // The first scan is for finished jobs, and the second for their waiters.
  vi.spyOn(backend, "range")
    .mockImplementationOnce(range)
    .mockImplementationOnce(async (...scan) => {
      const members = await range(...scan);
      await admitSome();
      return members;
    });
  while (await releaseWaitersOfQueue(store, queueArn));
  expect(await childrenOf("array")).toEqual({ RUNNABLE: 3 });
});

it("passes a failure down many links of a chain in one commit, with one wake-up for all of them", async () => {
  await submit("chain", { size: 300, sequential: true });
  while (await admitSome());
  const woken = [];
  const watched = new Store(backend, { relay: (wakes) => woken.push(...wakes.map(({ id }) => id)) });
  await end("chain:0", "FAILED");
  await releaseWaitersOfQueue(watched, queueArn);
  expect(await childrenOf("chain")).toEqual({ FAILED: 51, PENDING: 249 });
  expect(woken.sort()).toEqual([queueArn, "chain"]);
  while (await releaseWaitersOfQueue(store, queueArn));
  expect(await childrenOf("chain")).toEqual({ FAILED: 300 });
  expect(await store.size(jobIndexes.endsToPassOn(queueArn))).toBe(0);
});

it("admits a long line of dependants past an unreadable job, though none of them wakes the scheduler", async () => {
  await submit("awaited");
  await admitSome();
  await submit("torn", { size: 2, sequential: "unreadable" });
  for (let i = 0; i < 200; i++) await submit(`dependant-${i}`, { dependency: "awaited" });
  while (await admitSome());
  expect((await store.get(jobs, "dependant-199")).status).toBe("PENDING");
});
