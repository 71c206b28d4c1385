import { expect, it } from "vitest";
import { applyLiveReport, deadlineOf } from "./attempt-transitions.ts";

const starting = { status: "STARTING", timeoutSeconds: 60, createdAtMs: 0, attempts: [], placement: { taskArn: "t" } };

it.each([
  ["its start, however late that is heard of", 1_000, 61_000],
  ["now, if the runtime's clock is ahead", 3_600_000, 110_000],
])("counts a running attempt's timeout from %s", (_, startedAtMs, deadlineMs) => {
  expect(deadlineOf(applyLiveReport(starting, { taskArn: "t", startedAtMs }, 50_000), 1)).toBe(deadlineMs);
});
