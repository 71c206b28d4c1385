import { startTestRedis } from "@slipway/managed-redis/testing";
import fc from "fast-check";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { CommandBatcher } from "./command-batcher.ts";

let server;
let redis;

beforeAll(async () => {
  server = await startTestRedis();
  redis = new Redis(server.url);
  await redis.ping();
});
afterAll(() => {
  redis.disconnect();
  return server.stop();
});

it("gives each read what the commands asked for before it had left", async () => {
  const key = fc.constantFrom("a", "b", "c");
  const step = fc.oneof(
    fc.record({ read: fc.array(key, { minLength: 1, maxLength: 200, size: "max" }) }),
    fc.record({ key, value: fc.string() }),
  );
  const property = fc.asyncProperty(fc.array(step), async (steps) => {
    await redis.flushall();
    const batcher = new CommandBatcher(redis);
    const model = new Map();
    const checks = steps.map(async ({ read, key, value }) => {
      if (!read) return model.set(key, value) && batcher.send(() => redis.set(key, value));
      const expected = read.map((each) => model.get(each) ?? null);
      expect(await batcher.read(read)).toEqual(expected);
    });
    await Promise.all(checks);
  });
  await fc.assert(property, { numRuns: 50 });
});

it("reads a key once for all who ask in one turn", async () => {
  const batcher = new CommandBatcher(redis);
  const mget = vi.spyOn(redis, "mget");
  await Promise.all([batcher.read(["x", "y"]), batcher.read(["y"]), batcher.read(["z", "x"])]);
  expect(mget.mock.calls).toEqual([[["x", "y", "z"]]]);
});
