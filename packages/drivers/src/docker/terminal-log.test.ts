import fc from "fast-check";
import { expect, it } from "vitest";
import { textOf } from "../test-support/containers.ts";
import { LogParser } from "./log-parser.ts";
import { frameTerminalLog } from "./terminal-log.ts";

const STAMP = "2024-05-01T10:00:00.000000001Z ";
const PIECE = "x".repeat(16_384);

async function read(chunks, { dropsLongLineEnds = false } = {}) {
  const parser = new LogParser({ dropsLongLineEnds });
  const frames = [];
  for await (const chunk of frameTerminalLog(chunks)) frames.push(...parser.push(chunk));
  return { text: textOf(frames), failure: parser.failure };
}

/** As the engine sends it: in pieces, each behind a time. */
function logOf(line, dropsLongLineEnds) {
  const pieces = line.match(/.{1,16384}/gs);
  if (dropsLongLineEnds && pieces.length > 1) pieces.push(pieces.pop().slice(0, -1));
  return pieces.map((piece) => STAMP + piece).join("");
}

it("reads lines of any length, wherever the log is cut into chunks", async () => {
  const nearPieceEnd = fc.tuple(fc.nat({ max: 2 }), fc.constantFrom(-20, -3, -2, -1, 0, 1, 20));
  const line = fc.oneof(
    nearPieceEnd.map(([pieces, more]) => `${"x".repeat(Math.max(0, pieces * PIECE.length + more))}\r\n`),
    fc.constant(`é\r${STAMP}a user's own time\r\n`),
  );
  const lines = fc.array(line, { maxLength: 3 });
  const property = fc.asyncProperty(lines, fc.nat(3), fc.nat(40), fc.boolean(), async (written, cutAt, past, old) => {
    const logs = [...written.map((each) => logOf(each, old)), `${STAMP}end`];
    const log = Buffer.from(logs.join(""));
    const cut = Buffer.byteLength(logs.slice(0, cutAt).join("")) + past - 5;
    const { text, failure } = await read([log.subarray(0, cut), log.subarray(cut)], { dropsLongLineEnds: old });
    expect([text === `${written.join("")}end`, failure]).toEqual([true, undefined]);
  });
  await fc.assert(property, { numRuns: 300 });
});

it("reports text that has no time, and does not gather it without end", async () => {
  const junk = fc.oneof(
    fc.string({ unit: "binary" }).map((text) => `${text}\n`),
    fc.string({ minLength: 1 }).map((text) => text.padEnd(3 * PIECE.length, text)),
  );
  const property = fc.asyncProperty(junk, async (text) => {
    expect(await read([Buffer.from(`${STAMP}kept\r\n${text}`)])).toEqual({
      text: "kept\r\n",
      failure: "The log stream is malformed.",
    });
  });
  await fc.assert(property, { numRuns: 100 });
});
