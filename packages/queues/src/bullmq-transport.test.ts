import { startTestRedis } from "@slipway/managed-redis/testing";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { afterEach, beforeEach, expect, it } from "vitest";
import { BullmqTransport } from "./index.ts";

let server;
let redis;
let cleanups;

beforeEach(async () => {
  server = await startTestRedis();
  redis = new Redis(server.url).on("error", () => {});
  cleanups = [() => redis.disconnect()];
});
afterEach(async () => {
  for (const cleanUp of cleanups.reverse()) await cleanUp();
  await server.stop();
});

/** Stands for one process. */
function open() {
  const transport = new BullmqTransport(server.url);
  cleanups.push(() => transport.close());
  return transport;
}

function receivedBy(transport, accepted = Promise.resolve()) {
  const received = [];
  const receiver = transport.receive("launch", (message) => {
    received.push(message);
    return accepted;
  });
  cleanups.push(() => receiver.close());
  return received;
}

const messageFor = (id) => ({ ids: [`job:${id}`], token: `token ${id}` });
const jobsAdded = async () => Number(await redis.get("slipway:bull:launch:id"));
const jobsKept = () => redis.keys("slipway:bull:launch:[0-9]*");

it("sends through BullMQ to its own process too, and keeps no finished job", async () => {
  const transport = open();
  const received = receivedBy(transport);
  transport.send("launch", messageFor(1));
  await expect.poll(() => received).toEqual([messageFor(1)]);
  expect(await jobsAdded()).toBe(1);
  await expect.poll(jobsKept).toEqual([]);
});

it("carries a burst in a few jobs, and keeps them for a worker that starts later", async () => {
  const sender = open();
  const messages = Array.from({ length: 201 }, (_, id) => messageFor(id));
  for (const message of messages) sender.send("launch", message);
  await expect.poll(jobsAdded).toBe(3);
  const received = receivedBy(open());
  await expect.poll(() => received).toEqual(messages);
});

it("leaves messages to other processes while a receiver has no room", async () => {
  const sender = open();
  const full = receivedBy(open(), new Promise(() => {}));
  sender.send("launch", messageFor(1));
  await expect.poll(() => full).toHaveLength(1);
  sender.send("launch", messageFor(2));
  const free = receivedBy(open());
  await expect.poll(() => [full, free]).toEqual([[messageFor(1)], [messageFor(2)]]);
});

it("goes on after Redis restarts, and closes without it", async () => {
  const [sender, received] = [open(), receivedBy(open())];
  sender.send("launch", messageFor(1));
  await expect.poll(() => received).toContainEqual(messageFor(1));
  await server.kill();
  sender.send("launch", messageFor(2));
  await server.revive();
  await expect.poll(() => received).toContainEqual(messageFor(2));
  await server.kill();
});

it("drops a job of another shape, as an earlier version left them, and takes the next", async () => {
  const earlier = new Queue("launch", { connection: redis, prefix: "slipway:bull" });
  await earlier.add("look", messageFor(1), { removeOnComplete: true, removeOnFail: true });
  await earlier.close();
  const transport = open();
  const received = receivedBy(transport);
  transport.send("launch", messageFor(2));
  await expect.poll(() => received).toEqual([messageFor(2)]);
  await expect.poll(jobsKept).toEqual([]);
});
