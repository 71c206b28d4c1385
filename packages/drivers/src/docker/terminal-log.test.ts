import fc from "fast-check";
import { expect, it } from "vitest";
import { textOf } from "../test-support/containers.ts";
import { LogParser } from "./log-parser.ts";
import { frameTerminalLog } from "./terminal-log.ts";

const STAMP = "2024-05-01T10:00:00.000000001Z ";
const PIECE = "x".repeat(16_384);

it.each([true, false])(
  "reads a terminal's log however it is cut (long lines lose their ends: %s)",
  (dropsLongLineEnds) => {
    const messages = [
      `é\r${STAMP}a user's own time\r\n`,
      PIECE,
      dropsLongLineEnds ? "y\r" : "y\r\n",
      "next\r\n",
      "end",
    ];
    const log = Buffer.from(messages.map((message) => STAMP + message).join(""));
    return fc.assert(
      fc.asyncProperty(fc.nat(log.length), async (cut) => {
        const parser = new LogParser({ dropsLongLineEnds });
        const frames = [];
        for await (const chunk of frameTerminalLog([log.subarray(0, cut), log.subarray(cut)], false)) {
          frames.push(...parser.push(chunk));
        }
        expect(textOf(frames)).toBe(`${messages[0]}${PIECE}y\r\nnext\r\nend`);
      }),
    );
  },
);
