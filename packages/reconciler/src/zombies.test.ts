import { expect, it } from "vitest";
import { diagnose } from "./zombies.ts";

const graces = { zombieGraceSeconds: 10, leaseGraceSeconds: 100 };
const launched = { placement: {} };
const unlaunched = { placement: { leaseExpiresAtMs: 1_000 } };
const exited = { end: { cause: "exited" }, seenEndedAtMs: 1_000 };
const returned = { ...exited, end: { cause: "interrupted" } };
const FAR_AHEAD = 1e15;

it.each([
  ["an ended attempt inside its grace", launched, exited, 10_999, undefined],
  ["an ended attempt past its grace", launched, exited, 11_000, "zombie-job"],
  ["a returned lease past the first grace only", launched, returned, 100_999, undefined],
  ["a returned lease past the second grace", launched, returned, 101_000, "lost-launch"],
  ["an expired lease past the first grace only", unlaunched, undefined, 100_999, undefined],
  ["an expired lease past the second grace", unlaunched, undefined, 101_000, "lost-launch"],
  ["an expired lease whose task exists after all", unlaunched, {}, FAR_AHEAD, undefined],
  ["a node that waits for its main node", { placement: { awaitsMain: true } }, undefined, FAR_AHEAD, undefined],
  ["a job that was queued again", { attempts: [{}] }, exited, FAR_AHEAD, undefined],
  ["a terminated attempt whose task has vanished", { ...launched, stop: {} }, undefined, 0, "lost-launch"],
  ["a launched attempt whose task has vanished", launched, undefined, FAR_AHEAD, "unrepairable-job"],
])("diagnoses %s", (_name, job, task, nowMs, expected) => {
  expect(diagnose(job, task, graces, nowMs)).toBe(expected);
});
