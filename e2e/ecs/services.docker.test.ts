import { describe, expect, it } from "vitest";
import { arnsOf, createService, eventually, registerScript, SERVE } from "../support/services.ts";
import { ON_DOCKER, TestSlipway, useSlipway } from "../support/slipway.ts";
import { AWSVPC, defineTask, followTask } from "./launch-task.ts";

const slipway = useSlipway([], ON_DOCKER);
const WITH_INIT = { linuxParameters: { initProcessEnabled: true } };

describe.concurrent("services in containers", () => {
  it("find each other by their Service Connect names", async () => {
    const peer = async (name, alias, other) => {
      const script = `echo ${name} > /tmp/index.html; httpd -p 7070 -h /tmp
        until wget -q -O - http://${other}/ 2> /dev/null; do sleep 0.2; done; ${SERVE}`;
      const portMappings = [{ name, containerPort: 7070 }];
      return createService(slipway, {
        taskDefinition: await defineTask(slipway, [{ script, portMappings, ...WITH_INIT }], AWSVPC.definition),
        networkConfiguration: AWSVPC.networkConfiguration,
        serviceConnectConfiguration: {
          enabled: true,
          namespace: "shop",
          services: [{ portName: name, clientAliases: [alias] }],
        },
      });
    };
    const orders = await peer("orders", { port: 7070 }, "stock:7070");
    const stock = await peer("stock", { dnsName: "stock", port: 7070 }, "orders.shop:7070");
    for (const [service, answer] of [
      [orders, "stock"],
      [stock, "orders"],
    ]) {
      const [{ taskArn }] = await eventually(service.tasks, [{ lastStatus: "RUNNING" }]);
      await eventually(followTask(slipway, taskArn).output, [answer]);
    }
  });

  it("keep their tasks and finish their deployments after kill -9", async () => {
    await using own = new TestSlipway(ON_DOCKER);
    await own.start();
    const taskDefinition = await registerScript(own, SERVE, WITH_INIT);
    const steady = await createService(own, { taskDefinition });
    const deploying = await createService(own, { taskDefinition, desiredCount: 2 });
    await Promise.all([steady.settles(), deploying.settles()]);
    const kept = await steady.tasks();
    const {
      deployments: [{ id }],
    } = await deploying.update({ forceNewDeployment: true });
    await eventually(async () => (await deploying.tasks()).length > 2, true);
    await own.stop("SIGKILL");

    await own.start();
    await deploying.settles();
    expect(await deploying.tasks()).toMatchObject(Array(2).fill({ startedBy: id, lastStatus: "RUNNING" }));
    expect(arnsOf(await deploying.tasks("STOPPED"))).toHaveLength(2);
    expect(await steady.tasks()).toEqual(kept);
  });
});
