import { startTestRedis } from "@slipway/managed-redis/testing";
import { RedisBackend, Store } from "@slipway/store";
import { expect, it, onTestFinished } from "vitest";
import { changeSets, recordIndexes, stackEvents, templates } from "../state/stack-records.ts";
import { forgetHistory } from "./forget.ts";

it("keeps the templates that a stack can still need, and its newest events", async () => {
  const server = await startTestRedis();
  const backend = await RedisBackend.connect(server.url);
  onTestFinished(async () => {
    await backend.close();
    await server.stop();
  });
  const store = new Store(backend);
  const lists = ["parameters", "imports", "missingImports", "references", "tags", "capabilities", "notificationArns"];
  const using = (templateId) => ({
    deployment: {
      id: "d",
      templateId,
      skipsUnsupported: false,
      ...Object.fromEntries(lists.map((name) => [name, []])),
    },
  });
  await store.transact(async (tx) => {
    for (const id of ["current", "old", "proposed", "stable"]) tx.put(templates, { id, stackId: "s", body: id });
    tx.put(changeSets, {
      id: "c",
      name: "c",
      stackId: "s",
      stackPass: 0,
      createdAtMs: 0,
      changes: [],
      ...using("proposed"),
    });
    for (const atMs of [1, 2, 3]) tx.put(stackEvents, { atMs, event: { StackId: "s", EventId: `${atMs}` } });
  });
  await store.transact((tx) => forgetHistory(tx, { id: "s", ...using("current"), stable: using("stable") }, 2));
  expect((await store.all(templates, recordIndexes.templates("s"))).map(({ id }) => id)).toEqual([
    "current",
    "proposed",
    "stable",
  ]);
  expect(await store.all(stackEvents, recordIndexes.events("s"))).toMatchObject([{ atMs: 2 }, { atMs: 3 }]);
});
