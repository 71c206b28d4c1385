import { expect, it } from "vitest";
import { deriveStatus, executionStoppedAtMsOf } from "./task-transitions.ts";

const NOW_MS = 10_000_000;

it.each([0, -3_600_000, -900, 3_600_000])("keeps a run's length on a runtime whose clock is off by %i ms", (skewMs) => {
  const ended = (essential, afterMs) => ({
    ...{ essential, lastStatus: "STOPPED", exitCode: 0 },
    ...{ startedAtMs: NOW_MS + skewMs, finishedAtMs: NOW_MS + skewMs + afterMs },
  });
  // The sidecar was stopped only after a restart.
  const containers = [ended(true, 5_000), ended(false, 80_000)];
  const times = { createdAtMs: NOW_MS - 60_000, containersCreatedAtMs: NOW_MS };
  const task = deriveStatus({ ...times, version: 1, lastStatus: "PENDING", containers }, NOW_MS + 80_000);
  expect(task.startedAtMs).toBeGreaterThanOrEqual(NOW_MS);
  expect(executionStoppedAtMsOf(task) - task.startedAtMs).toBe(5_000);
  expect(task.stoppedAtMs - task.startedAtMs).toBe(80_000);
});

it("ends a run with its first essential container, however long another takes to be stopped", () => {
  const ended = (afterMs) => ({
    ...{ essential: true, lastStatus: "STOPPED", exitCode: 0 },
    ...{ startedAtMs: NOW_MS, finishedAtMs: NOW_MS + afterMs },
  });
  const containers = [ended(80_000), ended(5_000)];
  const task = deriveStatus({ createdAtMs: NOW_MS, version: 1, lastStatus: "PENDING", containers }, NOW_MS + 80_000);
  expect(executionStoppedAtMsOf(task) - task.startedAtMs).toBe(5_000);
});
