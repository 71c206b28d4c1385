import fc from "fast-check";
import { expect, it } from "vitest";
import { moveWindow, PAGE_LINES, withoutEscapes } from "./log-window.ts";

/** Pages as GetLogEvents does. Each line starts with its number. */
function createStream(padding = "") {
  const stream = { length: 0 };
  const read = async ({ nextToken, startFromHead, limit = PAGE_LINES }) => {
    const [direction, edge] = nextToken ? JSON.parse(nextToken) : startFromHead ? [1, 0] : [-1, stream.length];
    const most = Math.min(limit, Math.floor(2 ** 20 / (padding.length + 26)));
    const from = direction > 0 ? edge : Math.max(0, edge - most);
    const to = direction > 0 ? Math.min(stream.length, edge + most) : edge;
    const events = Array.from({ length: to - from }, (_, i) => ({ message: `${from + i} ${padding}` }));
    return { events, backward: `[-1,${from}]`, forward: `[1,${to}]` };
  };
  return Object.assign(stream, { read });
}

const messagesOf = ({ pages }) => pages.flatMap(({ events }) => events.map(({ message }) => message));
const numbersOf = (window) => messagesOf(window).map((message) => Number.parseInt(message, 10));

it("always holds an unbroken, bounded run of lines, and knows whether there are earlier ones", () => {
  const move = fc.constantFrom("start", "earlier", "later", "later", "end", "end", "end");
  const steps = fc.array(fc.tuple(fc.oneof(fc.nat(3), fc.nat(700)), move), { maxLength: 40, size: "max" });
  const property = fc.asyncProperty(fc.constantFrom(0, 20_000), steps, async (lineLength, steps) => {
    const stream = createStream("x".repeat(lineLength));
    let window;
    for (const [added, move] of steps) {
      stream.length += added;
      if (move === "earlier" && !window?.hasEarlier) continue;
      window = await moveWindow(window, move, stream.read);
      const numbers = numbersOf(window);
      expect(numbers.every((number, i) => number === numbers[0] + i)).toBe(true);
      expect(numbers.length).toBeLessThanOrEqual(lineLength ? 160 : 3_000);
      expect(window.hasEarlier).toBe(numbers[0] > 0);
    }
  });
  return fc.assert(property, { numRuns: 20 });
});

it("drops the oldest lines while it follows, and jumps to the end of a flood", async () => {
  const stream = createStream();
  let window = await moveWindow(undefined, "end", stream.read);
  for (let i = 0; i < 10; i++) {
    stream.length += 400;
    window = await moveWindow(window, "end", stream.read);
  }
  expect([numbersOf(window)[0], numbersOf(window).at(-1)]).toEqual([1_200, 3_999]);
  expect(await moveWindow(window, "end", stream.read)).toBe(window);

  stream.length = 1_000_000;
  expect(numbersOf(await moveWindow(window, "end", stream.read)).at(-1)).toBe(999_999);
});

it("takes a terminal's colours out of a line", () => {
  expect(withoutEscapes("\u001b[1;31merror\u001b[0m: [x]\u001b[2K")).toBe("error: [x]");
});
