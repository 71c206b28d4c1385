import { it } from "vitest";
import { createGate } from "../support/jobs.ts";
import { eventually, registerScript } from "../support/services.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway();

it("leaves alone a user's task whose startedBy looks like a job's", async () => {
  const gate = createGate(slipway);
  const taskDefinition = await registerScript(slipway, gate.wait);
  const [{ taskArn }] = (await slipway.ecs.runTask({ taskDefinition, startedBy: "aws-batch/mine" })).tasks;
  const read = async () => (await slipway.ecs.describeTasks({ tasks: [taskArn] })).tasks[0];
  await eventually(read, { lastStatus: "RUNNING", desiredStatus: "RUNNING" });
  gate.open();
  await eventually(read, { lastStatus: "STOPPED", stopCode: "EssentialContainerExited" });
});
