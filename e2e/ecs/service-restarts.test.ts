import { expect, it } from "vitest";
import { createService } from "../support/services.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();

it("replaces the tasks that a restart interrupts, and holds none of it against the deployment", async () => {
  const deploymentCircuitBreaker = {
    enable: true,
    rollback: false,
    thresholdConfiguration: { type: "COUNT", value: 1 },
  };
  const service = await createService(slipway, { deploymentConfiguration: { deploymentCircuitBreaker } });
  const restarts = [
    ["SIGTERM", []],
    ["SIGKILL", ["--on-restart", "fail"]],
  ];
  for (const [signal, flags] of restarts) {
    await expect.poll(service.tasks).toMatchObject([{ lastStatus: "RUNNING" }]);
    await slipway.stop(signal);
    await slipway.start(flags);
  }
  await expect.poll(service.tasks).toMatchObject([{ lastStatus: "RUNNING" }]);
  expect((await service.settles()).deployments[0].failedTasks).toBe(0);
  expect(await service.tasks("STOPPED")).toMatchObject(
    Array(2).fill({ stoppedReason: "Task interrupted by a Slipway restart" }),
  );
});
