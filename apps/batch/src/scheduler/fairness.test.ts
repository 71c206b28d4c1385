// What one queue's size may cost another, counted in rounds and reads.
import { scopeKey } from "@slipway/aws-protocol";
import { computeEnvironments, finish, jobCounters, jobQueues, jobs, requestStop } from "@slipway/batch-state";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { RedisBackend, Store } from "@slipway/store";
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { drainQueue } from "../launcher/drain-queue.ts";
import { admitJobs } from "./admission-pass.ts";
import { CapacityFaults } from "./capacity-faults.ts";
import { placeJobs } from "./placement-pass.ts";

const scope = { account: "000000000000", region: "us-east-1" };
const arnOf = (resource) => `arn:aws:batch:us-east-1:000000000000:${resource}`;
const STOP = { cause: "terminate", reason: "Enough" };

let redis;
let backend;
let store;
let context;

beforeAll(async () => {
  redis = await startTestRedis();
  backend = await RedisBackend.connect(redis.url);
  store = new Store(backend);
});

beforeEach(async () => {
  vi.restoreAllMocks();
  await store.erase();
  const settings = { timeScale: 1, maxContainers: 256 };
  context = { store, settings, faults: new CapacityFaults(store), stalls: new Map() };
});

afterAll(async () => {
  await backend.close();
  await redis.stop();
});

const save = (collection, ...records) =>
  store.transact(async (tx) => {
    await tx.getMany(collection, records.map(collection.idOf));
    for (const record of records) tx.put(collection, record);
  });

const saveEnvironment = (name, maxvCpus, state = "ENABLED") =>
  save(computeEnvironments, {
    ...{ computeEnvironmentName: name, computeEnvironmentArn: arnOf(`compute-environment/${name}`) },
    ...{ type: "MANAGED", state, status: "VALID", tags: {}, serviceRole: "role", containerOrchestrationType: "ECS" },
    ecsClusterArn: `arn:aws:ecs:us-east-1:000000000000:cluster/${name}`,
    computeResources: { type: "EC2", maxvCpus, subnets: [] },
  });

const saveQueue = (name, environment, fields) =>
  save(jobQueues, {
    ...{ jobQueueName: name, jobQueueArn: arnOf(`job-queue/${name}`), state: "ENABLED", status: "VALID", priority: 1 },
    ...{ jobStateTimeLimitActions: [], tags: {} },
    computeEnvironmentOrder: [{ order: 1, computeEnvironment: arnOf(`compute-environment/${environment}`) }],
    ...fields,
  });

const aJob = (id, queue, { vcpus = 1, size, ...fields } = {}) => ({
  ...{ id, name: "job", queueArn: arnOf(`job-queue/${queue}`), definitionArn: "d", order: store.nextOrder() },
  ...{ generation: 0, status: size ? "SUBMITTED" : "RUNNABLE", createdAtMs: 0, waitingFor: [], attempts: [] },
  demand: { platform: "EC2", milliVcpus: vcpus * 1000, memoryMiB: 4, gpus: 0 },
  array: size && { size, created: 0, sequential: false, pairedWith: [] },
  ...fields,
});

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const place = () => store.transact((tx) => placeJobs(tx, scope, context));
const end = (id) => store.update(jobs, id, (job, nowMs) => finish(job, "SUCCEEDED", undefined, nowMs));
const statusOf = async (id) => (await store.get(jobs, id)).status;
const childrenOf = async (id) => Object.fromEntries(await store.counters(jobCounters.children(id)));

describe("a job starts in the first round, while another queue", () => {
  beforeEach(async () => {
    await Promise.all([saveEnvironment("large", 10_000), saveEnvironment("small", 1)]);
    await Promise.all([saveQueue("bulk", "large", { priority: 9 }), saveQueue("other", "small")]);
    await save(jobs, aJob("array", "bulk", { size: 600 }));
  });

  async function expectOtherJobToStart() {
    await save(jobs, aJob("job", "other", { status: "SUBMITTED" }));
    await admitJobs(store, scope);
    await place();
    expect(await statusOf("job")).toBe("STARTING");
  }

  it("makes and starts an array's children", async () => {
    await expectOtherJobToStart();
    expect(await childrenOf("array")).toEqual({ STARTING: 100, RUNNABLE: 100 });
  });

  it("cancels them", async () => {
    while (await admitJobs(store, scope));
    await store.update(jobs, "array", (job, nowMs) => requestStop(job, STOP, nowMs));
    await expectOtherJobToStart();
    expect(await childrenOf("array")).toEqual({ RUNNABLE: 600 });
  });

  it("is drained, a page at each look", async () => {
    while (await admitJobs(store, scope));
    await saveQueue("bulk", "large", { status: "DELETING" });
    await drainQueue(store, arnOf("job-queue/bulk"));
    await expectOtherJobToStart();
    expect(await childrenOf("array")).toEqual({ FAILED: 199, RUNNABLE: 401 });
  });
});

it("keeps a shared environment for the queue of higher priority, over several passes", async () => {
  await saveEnvironment("shared", 150);
  await Promise.all([saveQueue("high", "shared", { priority: 9 }), saveQueue("low", "shared")]);
  await save(jobs, aJob("low", "low"), ...times(150, (i) => aJob(`high-${i}`, "high")));
  while (await place());
  expect([await statusOf("high-149"), await statusOf("low")]).toEqual(["STARTING", "RUNNABLE"]);
});

describe("a queue with many waiting shares", () => {
  const saveShares = (from, to, vcpus) =>
    save(jobs, ...times(to - from, (i) => aJob(`waiting-${from + i}`, "fair", { share: `s${from + i}`, vcpus })));

  beforeEach(async () => {
    await Promise.all([saveEnvironment("shared", 4), saveEnvironment("disabled", 4, "DISABLED")]);
    await saveQueue("other", "shared");
    await save(jobs, aJob("running", "other"));
    await place();
  });

  async function readsOfOneJob(id) {
    // The first pass may give reasons to jobs, and the second finds nothing to do.
    await place();
    await place();
    const [read, range] = [vi.spyOn(backend, "read"), vi.spyOn(backend, "range")];
    await save(jobs, aJob(id, "other"));
    await place();
    expect(await statusOf(id)).toBe("STARTING");
    await end(id);
    await place();
    const reads = read.mock.calls.flatMap(([keys]) => keys).length + range.mock.calls.length;
    vi.restoreAllMocks();
    return reads;
  }

  it.each([
    ["whose environment is disabled", "disabled", 1],
    ["that lack room in the same environment", "shared", 4],
    ["that can never fit", "shared", 5],
  ])("%s adds no reads to a job elsewhere", async (_, environment, vcpus) => {
    await saveQueue("fair", environment, { priority: 9 });
    await saveShares(0, 20, vcpus);
    const withFew = await readsOfOneJob("first");
    await saveShares(20, 500, vcpus);
    expect(await readsOfOneJob("second")).toBe(withFew);
  });

  it.each([
    ["room is freed", "waiting-0", () => end("running")],
    ["its environment grows", "waiting-0", () => saveEnvironment("shared", 5)],
    [
      "a smaller job takes the place of one",
      "smaller",
      async () => {
        await store.update(jobs, "waiting-1", (job, nowMs) => requestStop(job, STOP, nowMs));
        await save(jobs, aJob("smaller", "fair", { share: "s1" }));
      },
    ],
  ])("moves again when %s", async (_, expected, change) => {
    await saveQueue("fair", "shared");
    await saveShares(0, 3, 4);
    await place();
    expect(context.stalls.get(scopeKey(scope)).size).toBe(1);
    await change();
    await place();
    expect(await statusOf(expected)).toBe("STARTING");
  });
});
