import { readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { DataFolderError, lockDataFolder } from "./index.ts";
import { AWKWARD_NAME, aFolder, startHolder } from "./test-support/harness.ts";

it.each(["data", AWKWARD_NAME])("makes a private folder and has one holder at a time (%#)", async (name) => {
  const dataDir = join(aFolder(), name);
  const first = await lockDataFolder(dataDir);
  expect(statSync(dataDir).mode & 0o777).toBe(0o700);
  await expect(lockDataFolder(dataDir)).rejects.toThrow(`${dataDir} is in use`);

  await first.release();
  const second = await lockDataFolder(dataDir);
  await first.release();
  await expect(lockDataFolder(dataDir)).rejects.toThrow(DataFolderError);
  await second.release();
  expect(readdirSync(dataDir, { recursive: true })).toEqual([".gitignore", "lock"]);
});

it("knows a folder by any of its names", async () => {
  const dataDir = aFolder();
  const alias = join(aFolder(), "alias");
  symlinkSync(dataDir, alias);
  const lock = await lockDataFolder(dataDir);
  await expect(lockDataFolder(alias)).rejects.toThrow("is in use");
  await lock.release();
});

it("goes to exactly one of many callers after its holder is killed", async () => {
  const dataDir = aFolder();
  const holder = await startHolder("lock", dataDir);
  await expect(lockDataFolder(dataDir)).rejects.toThrow("is in use");
  await holder.kill();

  const results = await Promise.allSettled(Array.from({ length: 20 }, () => lockDataFolder(dataDir)));
  const winners = results.filter(({ status }) => status === "fulfilled");
  expect(winners).toHaveLength(1);
  expect(results.filter(({ reason }) => /is in use/.test(reason))).toHaveLength(19);
  await winners[0].value.release();
});

it("goes to exactly one of several processes", async () => {
  const dataDir = aFolder();
  const holders = await Promise.all([1, 2, 3].map(() => startHolder("lock", dataDir)));
  expect(holders.map(({ outcome }) => outcome.split(":")[0]).sort()).toEqual([
    "DataFolderError",
    "DataFolderError",
    "ok",
  ]);
});

it("says in one line that a folder cannot be made", async () => {
  const file = join(aFolder(), "two\nlines");
  writeFileSync(file, "");
  for (const dataDir of [file, join(file, "data")]) {
    const error = await lockDataFolder(dataDir).catch((reason) => reason);
    expect(error).toBeInstanceOf(DataFolderError);
    expect(error.message).toMatch(/^The data folder .*two lines.* cannot be used: .+$/);
  }
});
