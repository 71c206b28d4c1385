import { expect, it } from "vitest";
import { chunkIndexes, chunks } from "./chunk.ts";
import { cutFinishedStreams, findLogStream, finishLogStream } from "./index.ts";
import { storedBytes } from "./log-stream.ts";
import { useTestLogs } from "./test-support/test-logs.ts";

const logs = useTestLogs();
/** Each counts 1,000 bytes. */
const lines = (count) => Array.from({ length: count }, (_, i) => ({ timestamp: i, message: String(i).padStart(974) }));
const marker = (count) => expect.stringMatching(new RegExp(`^\\[slipway\\] ${count} earlier lines`));

async function finishedStream(count, atMs) {
  const ref = await logs.create();
  await logs.append(ref, lines(count));
  logs.frozenAtMs = atMs;
  await logs.store.transact((tx) => finishLogStream(tx, ref));
  logs.frozenAtMs = undefined;
  return ref;
}

async function cutTo(totalBytes) {
  while (await cutFinishedStreams(logs.store, { totalBytes }));
}

it("cuts the streams that finished first, frees their text, and spares the latest lines and any reopened stream", async () => {
  const [latest, first, reopened] = [
    await finishedStream(50, 3),
    await finishedStream(100, 2),
    await finishedStream(9, 1),
  ];
  await logs.append(reopened, [{ ...lines(1)[0], timestamp: 100 }]);
  const running = await logs.create();
  await logs.append(running, lines(120), Infinity, 160_000);
  await cutTo(160_000);
  expect(await storedBytes(logs.store)).toEqual({ all: 160_000, finished: 30_000 });
  expect(await logs.messages(first)).toEqual([marker(100)]);
  expect((await logs.messages(latest))[0]).toEqual(marker(20));
  expect([(await logs.messages(running)).length, (await logs.messages(reopened)).length]).toEqual([120, 10]);
  const { uid } = await findLogStream(logs.store, first);
  const { items } = await logs.store.page(chunks, chunkIndexes.ofStream(uid), { limit: 10 });
  expect(items.flatMap(({ messages }) => messages)).toEqual([""]);

  await cutTo(64_000);
  expect(await storedBytes(logs.store)).toMatchObject({ finished: 4_000 });
  await logs.append(first, [{ timestamp: 200, message: "again" }]);
  expect(await logs.messages(first)).toEqual([marker(100), "again"]);
});
