import { expect, it } from "vitest";
import { run } from "../engine/programs.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";
import { followTask, launchTask } from "./launch-task.ts";

it("passes a health check's words on whole, and goes on checking after kill -9", async () => {
  const flags = ["--time-scale", "20"];
  await using slipway = await new TestSlipway(ON_DOCKER).start(flags);
  const healthCheck = { command: ["CMD", "test", "-e", '/tmp/"all"  well'], interval: 5, retries: 2, startPeriod: 300 };
  const script = `touch '/tmp/"all"  well'; exec sleep 120`;
  const task = await launchTask(slipway, [{ script, healthCheck, stopTimeout: 0 }]);
  const { taskArn, containers } = await task.reaches({ healthStatus: "HEALTHY" });

  await slipway.stop("SIGKILL");
  const adopted = followTask(await slipway.start(flags), taskArn);
  expect(await adopted.read()).toMatchObject({ healthStatus: "HEALTHY" });
  await run("docker", ["exec", containers[0].runtimeId, "sh", "-c", "rm /tmp/*well"]);
  await adopted.reaches({ lastStatus: "RUNNING", healthStatus: "UNHEALTHY" });
});
