import { startTestRedis } from "@slipway/managed-redis/testing";
import { RedisBackend, Store } from "@slipway/store";
import { beforeAll, expect, it } from "vitest";
import { readRepairs, recordRepairs } from "./history.ts";

let store;

beforeAll(async () => {
  const redis = await startTestRedis();
  const backend = await RedisBackend.connect(redis.url);
  store = new Store(backend);
  return async () => {
    backend.close();
    await redis.stop();
  };
});

const record = (kind, ...subjects) =>
  recordRepairs(
    store,
    subjects.map((subject) => ({ kind, subject, action: "act" })),
    async () => new Map(),
  );
const subjectsOf = async (kind) =>
  (await readRepairs(store)).filter((repair) => repair.kind === kind).map(({ subject }) => subject);

it("keeps the newest 100 of each kind, so that a common kind leaves a rare one alone", async () => {
  await record("zombie-job", "rare");
  await record("unseen-exit", ...Array.from({ length: 250 }, (_, i) => `task-${i}`));
  await record("unseen-exit", "newest");
  const common = await subjectsOf("unseen-exit");
  expect([common.length, common[0]]).toEqual([100, "newest"]);
  expect(await subjectsOf("zombie-job")).toEqual(["rare"]);
});

it("keeps a lasting fault once, each adoption, and no pruning", async () => {
  const kinds = ["unrepairable-job", "adopted-task", "expired-job"];
  for (const kind of [...kinds, ...kinds]) await record(kind, "same");
  expect(await Promise.all(kinds.map(subjectsOf))).toEqual([["same"], ["same", "same"], []]);
});
