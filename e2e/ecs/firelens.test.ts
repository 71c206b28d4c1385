import { expect, it } from "vitest";
import { launch, SLIPWAY } from "../support/process.ts";
import { useSlipway } from "../support/slipway.ts";
import { launchTask } from "./launch-task.ts";

const slipway = useSlipway();

it("shows the output of a container that logs through FireLens", async () => {
  const task = await launchTask(slipway, [
    { script: "echo routed", logConfiguration: { logDriver: "awsfirelens", options: { Name: "stdout" } } },
    { name: "router", script: "exec sleep 300", firelensConfiguration: { type: "fluentbit" } },
  ]);
  await task.reaches("STOPPED");
  const { stdout } = await launch([...SLIPWAY, "logs", task.id, "--endpoint", slipway.url]).exited;
  expect(stdout).toMatch(/main.*routed\n/);
});
