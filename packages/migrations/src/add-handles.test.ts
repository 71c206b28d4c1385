import { taskIndexes, tasks } from "@slipway/ecs-state";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { idsOf, RedisBackend, Store } from "@slipway/store";
import { expect, it, onTestFinished } from "vitest";
import { toFormat2 } from "./to-format-2.ts";

const aTask = (id, ...containers) => ({
  ...{ id, clusterArn: "arn:aws:ecs:us-east-1:000000000000:cluster/c", taskDefinitionArn: "d", tags: [], order: id },
  ...{ generation: 0, launchType: "EC2", group: "", version: 1, createdAtMs: 1, startedBy: "aws-batch/job" },
  ...{ lastStatus: "PENDING", desiredStatus: "RUNNING" },
  containers: containers.map((own) => ({
    name: "",
    uuid: "",
    image: "",
    essential: true,
    cpu: 0,
    lastStatus: "PENDING",
    ...own,
  })),
});

it("moves what was kept on containers into a handle, and is safe to repeat", async () => {
  const redis = await startTestRedis();
  const backend = await RedisBackend.connect(redis.url);
  onTestFinished(async () => {
    backend.close();
    await redis.stop();
  });
  const store = new Store(backend);
  await store.transact(async (tx) => {
    tx.put(tasks, aTask("made", { runtimeId: "1", killAtMs: 9 }, { discardedId: "2", hostPorts: "any" }));
    tx.put(tasks, aTask("unmade", {}));
  });

  await toFormat2(store);
  await toFormat2(store);
  const [made, unmade] = await store.getMany(tasks, idsOf(await store.scan(taskIndexes.live, { limit: 9 })));
  const state = [{ killAtMs: 9 }, { discardedId: "2", hostPorts: "any" }];
  expect(made.handle).toEqual({ kind: "containers", version: 1, state });
  expect(made.containers[0].runtimeId).toBe("1");
  expect(unmade.handle).toBeUndefined();
});
