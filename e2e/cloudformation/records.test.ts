import { readFileSync } from "node:fs";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, it } from "vitest";
import { loadData } from "../recovery/data-set.ts";
import { OpenSlipway } from "../recovery/support.ts";
import { doomed, groupsOf, logGroup, TestStack } from "./stacks.ts";

const { data } = JSON.parse(readFileSync(new URL("../recovery/fixtures/format-1.json", import.meta.url), "utf8"));
const CHAIN = Number(process.env.CHAIN_LENGTH ?? 15);
const slipway = new OpenSlipway();

/** Gives the stored stack a resource that format 1 skipped, of a type that is made now. */
async function addSkippedBus(redis) {
  const [key] = await redis.keys("slipway:stack:*");
  const stored = await redis.get(key);
  const stack = JSON.parse(stored.slice(16));
  const settings = { properties: { Name: "late" }, stackTags: [] };
  const bus = {
    token: "0".repeat(32),
    logicalId: "Bus",
    type: "AWS::Events::EventBus",
    name: "kept-Bus",
    id: "kept-Bus",
  };
  stack.resources.push({ ...stack.resources[0], ...bus, settings, attributes: {}, needs: [] });
  await redis.set(key, stored.slice(0, 16) + JSON.stringify(stack));
}

beforeAll(async () => {
  slipway.server = await startTestRedis();
  const redis = new Redis(slipway.server.url);
  await loadData(redis, data);
  await addSkippedBus(redis).finally(() => redis.disconnect());
  await slipway.start(["--retention-seconds", String(10 * 365 * 86_400)]);
});
afterAll(() => slipway[Symbol.asyncDispose]());

it("rolls back, updates and deletes a stack that format 1 stored", async () => {
  const stack = new TestStack(slipway, { name: "kept" });
  stack.id = (await stack.describe()).StackId;
  const ids = await stack.ids();
  const { TemplateBody } = await stack.api.getTemplate({ StackName: "kept" });
  const adding = (more) => {
    const Bus = { Type: "AWS::Events::EventBus", Properties: { Name: "late" } };
    const lines = Object.entries({ Bus, ...more }).map(([name, each]) => `  ${name}: ${JSON.stringify(each)}\n`);
    return TemplateBody.replace("blue", "green").replace("Outputs:", `${lines.join("")}Outputs:`);
  };
  expect(await stack.update(adding({ Bad: doomed({ DependsOn: "Parameter" }) }))).toMatch(/^UPDATE_ROLLBACK_COMPLETE/);
  expect(await stack.ids()).toEqual(ids);
  expect(await stack.update(adding({ New: logGroup({ LogGroupName: "/new" }) }))).toBe("UPDATE_COMPLETE");
  expect(await stack.ids()).toEqual({ ...ids, Bus: "late", New: "/new" });
  expect(await stack.delete()).toBe("DELETE_COMPLETE");
  expect((await slipway.ecs.describeClusters({ clusters: ["web"] })).clusters).toMatchObject([{ status: "INACTIVE" }]);
  expect(await groupsOf(slipway, "/new")).toEqual([]);
});

it("costs Redis at most 12 times as much for a chain that is 10 times as long", async () => {
  const traffic = async () => {
    const counts = (await slipway.redis.info("stats")).matchAll(/total_net_(?:in|out)put_bytes:(\d+)/g);
    return [...counts].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
  };
  const costOf = async (length) => {
    const lines = Array.from(
      { length },
      (_, i) => ` G${i}: { Type: AWS::Logs::LogGroup, DependsOn: [${i ? `G${i - 1}` : ""}] }`,
    );
    const before = await traffic();
    expect(await new TestStack(slipway).create(`Resources:\n${lines.join("\n")}`)).toBe("CREATE_COMPLETE");
    return (await traffic()) - before;
  };
  const short = await costOf(CHAIN);
  const long = await costOf(10 * CHAIN);
  expect(long / short).toBeLessThanOrEqual(12);
});
