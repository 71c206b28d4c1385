import { JOB_INTERRUPTED } from "@slipway/batch-state";
import { expect, it } from "vitest";
import { reportOf } from "./task-report.ts";

it.each([
  ["EssentialContainerExited", "Exited", "exited", "Exited"],
  ["TerminationNotice", "Task interrupted", "interrupted", JOB_INTERRUPTED],
  ["TerminationNotice", "Host EC2 terminated.", "interrupted", "Host EC2 terminated."],
  ["TaskFailedToStart", "No image", "other", "Task failed to start"],
  ["UserInitiated", "Enough", "other", "Enough"],
])("reports %s, for the reason %s, as %s", (stopCode, stoppedReason, cause, reason) => {
  const task = { desiredStatus: "STOPPED", stopCode, stoppedReason };
  expect(reportOf({ ...task, lastStatus: "RUNNING" })).toMatchObject({ isStopping: true, end: undefined });
  expect(reportOf({ ...task, lastStatus: "STOPPED" }).end).toEqual({ cause, reason });
});
