import { startTestRedis } from "@slipway/managed-redis/testing";
import { Redis } from "ioredis";
import { expect, it, onTestFinished } from "vitest";
import { TestSlipway } from "../support/slipway.ts";
import { messagesOf, newStreams, put } from "./streams.ts";

it("keeps events and tokens through kill -9, and finishes a delete that it cut short", async () => {
  const server = await startTestRedis();
  const redis = new Redis(server.url);
  onTestFinished(() => {
    redis.disconnect();
    return server.stop();
  });
  const logKeys = async () => (await redis.keys("slipway:*log-*")).filter((key) => !key.includes(":bull:")).sort();
  const flags = ["--redis-url", server.url];
  await using slipway = new TestSlipway();
  await slipway.start(flags);

  const [kept] = await newStreams(slipway.logs, "kept");
  await put(slipway.logs, kept, [[0, "before"]]);
  const { nextForwardToken } = await slipway.logs.getLogEvents(kept);
  const keysBefore = await logKeys();
  const [doomed] = await newStreams(slipway.logs, "doomed");
  const minutely = Array.from({ length: 1_000 }, (_, i) => [(i - 1_000) * 60_000, "line"]);
  await put(slipway.logs, doomed, minutely);
  await slipway.logs.deleteLogGroup({ logGroupName: doomed.logGroupName });
  await slipway.stop("SIGKILL");

  const { logs } = await slipway.start(flags);
  await expect.poll(logKeys).toEqual(keysBefore);
  await put(logs, kept, [[1, "after"]]);
  expect(messagesOf(await logs.getLogEvents(kept))).toEqual(["before", "after"]);
  expect(messagesOf(await logs.getLogEvents({ ...kept, nextToken: nextForwardToken }))).toEqual(["after"]);
});
