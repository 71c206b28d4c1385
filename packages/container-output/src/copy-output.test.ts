import { outputCursors } from "@slipway/ecs-state";
import { ensureLogStream, findLogStream } from "@slipway/logs-state";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { RedisBackend, Store } from "@slipway/store";
import { expect, it, onTestFinished } from "vitest";
import { copyOutput } from "./copy-output.ts";

const stream = { scope: { account: "000000000000", region: "us-east-1" }, groupName: "group", streamName: "stream" };
const limits = { streamBytes: Infinity, totalBytes: Infinity };

it.each([
  { lines: 25_000, width: 1, framesPerBatch: 1, commits: 3 },
  { lines: 25_000, width: 1, framesPerBatch: 25_000, commits: 3 },
  { lines: 200, width: 10_000, framesPerBatch: 1, commits: 4 },
  { lines: 200, width: 10_000, framesPerBatch: 200, commits: 4 },
])("stores $lines lines in $commits commits, given $framesPerBatch at a time", async (given) => {
  const redis = await startTestRedis();
  const backend = await RedisBackend.connect(redis.url);
  onTestFinished(async () => {
    backend.close();
    await redis.stop();
  });
  const store = new Store(backend);
  await store.transact((tx) => ensureLogStream(tx, stream, { createGroup: true }));
  const data = Buffer.from(`${"x".repeat(given.width)}\n`);
  const frames = Array.from({ length: given.lines }, (_, i) => ({ channel: "stdout", timeNs: BigInt(i), data }));
  const runtime = {
    async *output() {
      for (let at = 0; at < frames.length; at += given.framesPerBatch)
        yield frames.slice(at, at + given.framesPerBatch);
    },
  };

  const { signal } = new AbortController();
  await copyOutput({ store, runtime, limits, container: { runtimeId: "c" }, stream, signal }, {});
  expect(await findLogStream(store, stream)).toMatchObject({ nextSerial: given.lines });
  expect(await store.get(outputCursors, "c")).toMatchObject({ moves: given.commits });
});
