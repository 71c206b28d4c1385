import { cpSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, it, onTestFinished } from "vitest";
import { makeRedisFolder } from "./folder.ts";
import { RedisFolder } from "./redis-folder.ts";
import { aFolder } from "./test-support/harness.ts";

let root;
let last;

const at = (name) => join(root, name);
const copy = (from, to) => cpSync(at(from), at(to), { recursive: true });
const move = (from, to) => renameSync(at(from), at(to));

function open(name) {
  const folder = new RedisFolder(at(name), makeRedisFolder(at(name)));
  onTestFinished(() => folder.close());
  return folder;
}

const isCopy = (name, changes = {}) => open(name).isCopyOf({ ...last, ...changes }, "store");

beforeEach(() => {
  root = aFolder();
  const original = open("a");
  original.markAs("store");
  last = original.location;
});

it("tells a copy from its original, wherever that has gone", () => {
  copy("a", "b");
  expect([isCopy("a"), isCopy("b")]).toEqual([false, true]);
  move("a", "c");
  expect([isCopy("c"), isCopy("b")]).toEqual([false, true]);
});

it("takes a moved folder for the original, although another store has its old path", () => {
  move("a", "b");
  open("a").markAs("other");
  expect(isCopy("b")).toBe(false);
});

it("lets only the one at the old path be the original when a copy was put there", () => {
  move("a", "b");
  copy("b", "a");
  expect([isCopy("a"), isCopy("b")]).toEqual([false, true]);
});

it("takes a folder from another file system for moved only if nothing is left there", () => {
  copy("a", "b");
  expect(isCopy("b", { inode: "0:1" })).toBe(true);
  rmSync(at("a"), { recursive: true });
  expect(isCopy("b", { inode: "0:1" })).toBe(false);
});

it("tells a copy at the same path in another container from a machine with a new name", () => {
  expect(isCopy("a", { host: "other", inode: "0:1" })).toBe(true);
  expect(isCopy("a", { host: "other", inode: last.inode.replace(/^\d+/, "0") })).toBe(false);
});

it.each([
  ["deleted", () => rmSync(at("a"), { recursive: true })],
  ["emptied", () => [rmSync(at("a/redis"), { recursive: true }), mkdirSync(at("a/redis"))]],
  ["moved", () => move("a", "b")],
  ["replaced by a copy", () => [move("a", "b"), copy("b", "a")]],
])("refuses writes once it is %s", (_, change) => {
  const folder = open("a");
  expect(folder.writeObstacle()).toBeUndefined();
  change();
  expect(folder.writeObstacle()).toContain(`${at("a")} was deleted or moved`);
});
