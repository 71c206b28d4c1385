import { startTestRedis } from "@slipway/managed-redis/testing";
import { beforeAll, expect, it, vi } from "vitest";
import { z } from "zod";
import {
  countListeners,
  defineCollection,
  isJournalFull,
  journalEntries,
  journalIndex,
  RedisBackend,
  Store,
} from "./index.ts";

const lamps = defineCollection({
  name: "lamp",
  schema: z.object({ room: z.string(), colour: z.string() }),
  idOf: ({ room }) => room,
  announces: ({ room, colour }, before) =>
    colour === before?.colour ? [] : [{ journal: room, kind: "lamp", value: colour }],
});

let backend;
beforeAll(async () => {
  const server = await startTestRedis();
  backend = await RedisBackend.connect(server.url);
  return async () => {
    await backend.close();
    await server.stop();
  };
});

const paint = (store, room, ...colours) =>
  store.transact(async (tx) => {
    await tx.get(lamps, room);
    for (const colour of colours) tx.put(lamps, { room, colour });
  });
const listen = (room, change) => new Store(backend).transact((tx) => countListeners(tx, room, change));
const toldOf = async (room) =>
  (await new Store(backend).all(journalEntries, journalIndex(room))).map(({ json }) => JSON.parse(json));

it("costs no call and stores nothing while nobody listens", async () => {
  const calls = ["read", "counters", "commit"].map((name) => vi.spyOn(backend, name));
  await paint(new Store(backend), "attic", "red");
  expect(calls.map(({ mock }) => mock.calls.length)).toEqual([1, 0, 1]);
  expect(await toldOf("attic")).toEqual([]);
});

it("holds each change from the moment that another process listens, until it stops", async () => {
  const store = new Store(backend);
  await paint(store, "hall", "red");
  await listen("hall", 1);
  await paint(store, "hall", "green", "green", "blue");
  await paint(store, "hall", "white");
  await listen("hall", -1);
  await paint(store, "hall", "black");
  expect(await toldOf("hall")).toEqual(["green", "blue", "white"]);
});

it("takes no more once it is full, and lets the change itself through", async () => {
  const store = new Store(backend);
  await listen("cellar", 1);
  await backend.commit({
    id: "0".repeat(16),
    guards: [],
    writes: [{ kind: "count", key: "count:journal-sizes", field: "cellar", by: 2 ** 25 }],
  });
  expect(await isJournalFull(store, "cellar")).toBe(true);
  await paint(store, "cellar", "red");
  expect([await store.get(lamps, "cellar"), await toldOf("cellar")]).toEqual([{ room: "cellar", colour: "red" }, []]);
});
