import { startTestRedis } from "@slipway/managed-redis/testing";
import { defineCollection, idsOf, RedisBackend, Store } from "@slipway/store";
import { expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { toFormat2 } from "./to-format-2.ts";

it("has each stored rule looked at, in whichever account and region", async () => {
  const redis = await startTestRedis();
  const backend = await RedisBackend.connect(redis.url);
  onTestFinished(async () => {
    backend.close();
    await redis.stop();
  });
  const store = new Store(backend);
  const named = (name) => defineCollection({ name, schema: z.string(), idOf: String });
  const arns = ["arn:aws:events:eu-west-1:111111111111:rule/a", "arn:aws:events:us-east-1:000000000000:rule/b"];
  await store.transact((tx) => {
    for (const arn of arns) tx.put(named("event-rule"), arn);
    tx.put(named("event-bus"), "bus");
  });

  await toFormat2(store);
  const { entries } = await store.claimWakes("event-schedule", Number.MAX_SAFE_INTEGER, 9);
  expect(idsOf(entries).sort()).toEqual(arns);
});
