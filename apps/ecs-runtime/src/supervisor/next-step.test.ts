import { ContainerRuntime } from "@slipway/drivers";
import { expect, it } from "vitest";
import { nextStep } from "./next-step.ts";
import { runtimeTaskOf } from "./runtime-task.ts";

const exited = (exitCode, ranMs) => ({ status: "exited", startedAtMs: 5, finishedAtMs: 5 + ranMs, exitCode });

async function stepAfter(state, { desiredStatus = "RUNNING", timeScale = 1, ...rest }) {
  const containers = [{ name: "a", runtimeId: "1", lastStatus: "RUNNING", startedAtMs: 5 }];
  const task = { desiredStatus, generation: 0, containers };
  const containerDefinitions = [{ name: "a", restartPolicy: { enabled: true, ignoredExitCodes: [3] } }];
  const runtimeTask = runtimeTaskOf(task, { containerDefinitions }, timeScale);
  const runtime = new ContainerRuntime({ inspect: async () => state, restart() {} }, {});
  const observed = await runtime.observe(runtimeTask);
  const { kind } = nextStep({ task, observed, generation: 0, shuttingDown: false, ...rest });
  if (kind !== "ensure") return kind;
  return (await runtime.ensure(runtimeTask, { nowMs: () => 0, beforeStart() {} }, observed)).kind;
}

it.each([
  ["a success after the period", exited(0, 300_000), {}, "restarted"],
  ["an exit just within the period", exited(1, 299_999), {}, "record"],
  ["an exit after the scaled period", exited(1, 3_000), { timeScale: 100 }, "restarted"],
  ["an ignored code", exited(3, 300_000), {}, "record"],
  ["a requested stop", exited(143, 300_000), { desiredStatus: "STOPPED" }, "record"],
  ["an exit at shutdown", exited(1, 300_000), { shuttingDown: true }, "record"],
  ["an exit before --on-restart fail", exited(1, 300_000), { generation: 1 }, "record"],
  ["an end that was not seen", { status: "lost", startedAtMs: 5 }, {}, "record"],
  ["a restart that a crash left unrecorded", { status: "running", startedAtMs: 6 }, {}, "record"],
])("under a restart policy, %s", async (_name, state, situation, kind) => {
  expect(await stepAfter(state, situation)).toBe(kind);
});

it("records first the container that ended first", () => {
  const containers = ["late", "early"].map((name) => ({ name, runtimeId: name, lastStatus: "RUNNING" }));
  const states = new Map([
    ["late", exited(0, 20)],
    ["early", { ...exited(0, 10), mayBeCutShort: true }],
  ]);
  const task = { desiredStatus: "RUNNING", generation: 0, containers };
  const step = nextStep({ task, observed: { status: "present", containers: states }, generation: 0 });
  expect(step).toMatchObject({ kind: "record", container: { name: "early" } });
});
