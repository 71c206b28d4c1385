import { expect, it } from "vitest";
import { allOutputOf, createGate, createQueue, endOf, jobReaches } from "../support/jobs.ts";
import { useSlipway } from "../support/slipway.ts";
import { newStreams, put } from "./streams.ts";

const slipway = useSlipway(["--max-log-storage-mib", "1"]);

/** Each job prints 0.3 MiB. */
const LINES = 300;
const script = `seq ${LINES} | sed "s/$/ $(printf %01020d 0)/"`;
const cutOf = (count) => expect.stringContaining(`[slipway] ${count} earlier lines were cut from this stream.`);

it("makes room for new lines from the streams of the jobs that finished first, and marks those", async () => {
  const queue = await createQueue(slipway);
  const run = async () => (await endOf(slipway, await queue.submit({ script }))).container;
  const running = await jobReaches(
    slipway,
    await queue.submit({ script: `${script}; ${createGate(slipway).wait}` }),
    "RUNNING",
  );
  await expect.poll(() => allOutputOf(slipway, running.container)).toHaveLength(LINES);
  const [first, second, third, fourth] = [await run(), await run(), await run(), await run()];

  for (const container of [running.container, third, fourth]) {
    expect(await allOutputOf(slipway, container)).toHaveLength(LINES);
  }
  await expect.poll(() => allOutputOf(slipway, first)).toEqual([cutOf(LINES)]);
  await expect.poll(async () => (await allOutputOf(slipway, second))[0]).toMatch(/^\[slipway\] \d+ earlier/);

  const [stream] = await newStreams(slipway.logs, "mine");
  await put(slipway.logs, stream, [[0, "x".repeat(200_000)]]);
  await expect.poll(() => allOutputOf(slipway, second)).toEqual([cutOf(LINES)]);
});
