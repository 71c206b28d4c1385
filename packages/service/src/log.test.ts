import { serviceUnavailable } from "@slipway/aws-protocol";
import { StoreUnavailableError } from "@slipway/store";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { createLog } from "./log.ts";

let lines;
let log;

beforeEach(() => {
  vi.useFakeTimers();
  lines = [];
  log = createLog((line) => lines.push(line));
});
afterEach(() => vi.useRealTimers());

it("prints the same warning at most once a minute", () => {
  for (const message of ["a", "b", "a"]) log.warn(message);
  vi.advanceTimersByTime(60_000);
  log.warn("a");
  expect(lines).toEqual(["warning: a", "warning: b", "warning: a"]);
});

it.each([new StoreUnavailableError("Away."), serviceUnavailable("Away.")])(
  "reports an outage once, however much work it holds up ($name)",
  (cause) => {
    for (const job of ["one", "two"]) log.failure(new Error(`Job ${job}`, { cause }));
    expect(lines).toEqual(["warning: Away."]);
  },
);

it("reports a fault with what it held up, and the stack of its cause", () => {
  const cause = new TypeError("Broken");
  log.failure(new Error("Job one", { cause }));
  log.failure("not an error");
  expect(lines).toEqual([`warning: Job one: ${cause.stack}`, "warning: not an error"]);
});

it("prints nothing below its level, and a debug line's fields as text", () => {
  const at = (level) => {
    const printed = [];
    const each = createLog((line) => printed.push(line), level);
    each.debug("job new -> RUNNABLE", { id: "a\nb" });
    each.info("i");
    each.warn("w");
    each.failure("f");
    return printed;
  };
  expect(at("error")).toEqual(["warning: f"]);
  expect(at("info")).toEqual(["i", "warning: w", "warning: f"]);
  expect(at("debug")[0]).toMatch(/^debug: \d{4}-\S+Z job new -> RUNNABLE id="a\\nb"$/);
});
