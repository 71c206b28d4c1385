import { startTestRedis } from "@slipway/managed-redis/testing";
import { Redis } from "ioredis";
import { afterEach, beforeEach, expect, it } from "vitest";
import { RedisTransport } from "./index.ts";

let server;
let cleanups;

beforeEach(async () => {
  server = await startTestRedis();
  cleanups = [];
});
afterEach(async () => {
  for (const cleanUp of cleanups.reverse()) await cleanUp();
  await server.stop();
});

/** A process that receives from a queue of its own name. */
function peer(name) {
  const transport = new RedisTransport(server.url);
  const received = new Set();
  const receiver = transport.receive(name, async ({ ids }) => received.add(ids[0]));
  cleanups.push(() => receiver.close().then(() => transport.close()));
  const reaches = (other, id) => {
    transport.send(other.name, { ids: [id], token: "t" });
    return other.received.has(id);
  };
  return { name, received, reaches };
}

function onlooker() {
  const redis = new Redis(server.url).on("error", () => {});
  cleanups.push(() => redis.disconnect());
  return redis;
}

it("hands a message straight over while the process is alone", async () => {
  const [alone, redis] = [peer("alone"), onlooker()];
  await expect.poll(() => redis.pubsub("NUMSUB", "slipway:peers")).toEqual(["slipway:peers", 1]);
  expect(alone.reaches(alone, "job:1")).toBe(true);
  expect(await redis.keys("*")).toEqual([]);
});

it("carries messages both ways through BullMQ once a peer comes, also after Redis restarts, and closes without it", async () => {
  const first = peer("first");
  const redis = onlooker();
  await expect.poll(() => redis.pubsub("NUMSUB", "slipway:peers")).toEqual(["slipway:peers", 1]);
  const second = peer("second");
  await expect.poll(() => first.reaches(second, "job:1")).toBe(true);
  await expect.poll(() => second.reaches(first, "job:2")).toBe(true);
  expect(await redis.keys("slipway:bull:first:*")).not.toEqual([]);
  await server.kill();
  await server.revive();
  await expect.poll(() => first.reaches(second, "job:3")).toBe(true);
  await server.kill();
});

it("finds a peer that has long been sharing with others", async () => {
  const [first, second] = [peer("first"), peer("second")];
  await expect.poll(() => first.reaches(second, "job:1") && second.reaches(first, "job:1")).toBe(true);
  const late = peer("late");
  await expect.poll(() => late.reaches(first, "job:2")).toBe(true);
});

it("assumes peers where Redis forbids channels", async () => {
  await onlooker().acl("SETUSER", "default", "resetchannels");
  const [first, second] = [peer("first"), peer("second")];
  await expect.poll(() => first.reaches(second, "job:1")).toBe(true);
});
