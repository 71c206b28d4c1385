import { expect, it } from "vitest";
import { arnsOf, createService, registerScript } from "../support/services.ts";
import { useSlipway } from "../support/slipway.ts";

const slipway = useSlipway([], { SLIPWAY_DEPLOYMENT_WAIT_SECONDS: undefined });

it("keeps the old task and rolls back when a task with no health check exits a while after its start", async () => {
  const thresholdConfiguration = { type: "COUNT", value: 1 };
  const deploymentCircuitBreaker = { enable: true, rollback: true, thresholdConfiguration };
  const service = await createService(slipway, { deploymentConfiguration: { deploymentCircuitBreaker } });
  await service.settles();
  const good = arnsOf(await service.tasks());

  await service.update({ taskDefinition: await registerScript(slipway, "sleep 2; exit 1") });
  await service.settles();
  expect((await service.read()).taskDefinition).toBe(service.created.taskDefinition);
  expect(arnsOf(await service.tasks())).toEqual(good);
});
