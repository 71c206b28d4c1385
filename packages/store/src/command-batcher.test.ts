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

it("gives each of many readers its own keys' values", async () => {
  const stored = new Map(Array.from({ length: 300 }, (_, n) => [`key ${n}`, `value ${n}`]));
  await redis.mset(stored);
  const keys = fc.array(
    fc.nat(400).map((n) => `key ${n}`),
    { minLength: 1, maxLength: 300, size: "max" },
  );
  const property = fc.asyncProperty(fc.array(keys), async (reads) => {
    const batcher = new CommandBatcher(redis);
    const expected = reads.map((read) => read.map((key) => stored.get(key) ?? null));
    expect(await Promise.all(reads.map((read) => batcher.read(read)))).toEqual(expected);
  });
  await fc.assert(property, { numRuns: 30 });
});

it("shares no answer with one who asks after the command has left", async () => {
  const batcher = new CommandBatcher(redis);
  const ask = () => Promise.all([batcher.read(["late"]), batcher.query(["late"], () => redis.get("late"))]);
  const early = ask();
  await new Promise(setImmediate);
  void redis.set("late", "new");
  expect(await Promise.all([early, ask()])).toEqual([
    [[null], null],
    [["new"], "new"],
  ]);
});

it("reads a key once for all who ask in one turn", async () => {
  const batcher = new CommandBatcher(redis);
  const mget = vi.spyOn(redis, "mget");
  await Promise.all([batcher.read(["x", "y"]), batcher.read(["y"]), batcher.read(["z", "x"])]);
  expect(mget.mock.calls).toEqual([[["x", "y", "z"]]]);
});
