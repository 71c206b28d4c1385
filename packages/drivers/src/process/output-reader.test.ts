import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { textOf } from "../test-support/containers.ts";
import { ContainerFolder } from "./container-folder.ts";
import { readOutput } from "./output-reader.ts";

const folder = new ContainerFolder(mkdtempSync(join(tmpdir(), "slipway-output-")));
afterAll(() => rmSync(folder.path, { recursive: true }));

const FRAME = [1, ...[0, 0, 0, 0, 0, 0, 0, 7], ...[0, 0, 0, 5], ...Buffer.from("line\n")];
const MALFORMED = { name: "ContainerError", message: "The output file is malformed." };

async function read(bytes) {
  writeFileSync(join(folder.path, "output-7"), Buffer.from(bytes));
  const frames = [];
  try {
    for await (const batch of readOutput(folder, { signal: new AbortController().signal })) {
      frames.push(...batch);
    }
    return { text: textOf(frames) };
  } catch ({ name, message }) {
    return { text: textOf(frames), error: { name, message } };
  }
}

it.each([
  ["a frame that is cut short", FRAME.slice(0, -1), undefined],
  ["the zeros that a power cut leaves", Array(100).fill(0), MALFORMED],
  ["a length that no frame has", FRAME.with(9, 255), MALFORMED],
])("gives what came before %s", async (_, tail, error) => {
  expect(await read([...FRAME, ...tail])).toEqual({ text: "line\n", error });
});

it("gives every frame before any damage, and then ends or says that the file is malformed", async () => {
  const property = fc.asyncProperty(fc.nat(3 * FRAME.length), fc.nat(2), fc.uint8Array(), async (at, count, junk) => {
    const { text, error = MALFORMED } = await read([...FRAME, ...FRAME, ...FRAME].toSpliced(at, count, ...junk));
    const sound = "line\n".repeat(Math.floor(at / FRAME.length));
    expect([text.slice(0, sound.length), error]).toEqual([sound, MALFORMED]);
  });
  await fc.assert(property, { numRuns: 100 });
});
