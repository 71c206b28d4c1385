import fc from "fast-check";
import { expect, it } from "vitest";
import { ContainerError } from "../driver.ts";
import { framesIn, LONGEST_FRAME } from "./log-frames.ts";

async function read(body, chunkBytes = body.length) {
  const chunks = [];
  for (let at = 0; at < body.length; at += chunkBytes) chunks.push(body.subarray(at, at + chunkBytes));
  const frames = [];
  for await (const batch of framesIn(chunks)) frames.push(...batch);
  return frames;
}

it("gives each line's text and time, however the answer is cut up", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.string({ unit: "grapheme" })),
      fc.integer({ min: 1, max: 99 }),
      async (texts, size) => {
        const body = Buffer.from(
          texts.map((text, i) => `1970-01-01T01:00:01.${String(i).padStart(9, "0")}+01:00 ${text}\n`).join(""),
        );
        const frames = (await read(body, size)).map(({ timeNs, data }) => [timeNs, String(data)]);
        expect(frames).toEqual(texts.map((text, i) => [1_000_000_000n + BigInt(i), `${text}\n`]));
      },
    ),
  ));

it("cuts a long line into the same pieces each time, and keeps an unfinished one", async () => {
  const text = "x".repeat(2 * LONGEST_FRAME);
  const body = Buffer.from(`2030-01-01T00:00:00Z ${text}`);
  const lengthsOf = (frames) => frames.map(({ data }) => data.length);
  expect(lengthsOf(await read(body, 10_000))).toEqual(lengthsOf(await read(body)));
  expect((await read(body)).map(({ data }) => data).join("")).toBe(text);
});

it("takes any other text for the node's complaint", () =>
  fc.assert(
    fc.asyncProperty(fc.uint8Array({ minLength: 1 }), async (bytes) => {
      await expect(read(Buffer.from(bytes))).rejects.toThrow(ContainerError);
    }),
  ));
