import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { EventJournal } from "./event-journal.ts";

it("hides its files from git in a data folder that has no .gitignore", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "slipway-journal-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" });
  const containerId = "a".repeat(64);
  const journal = new EventJournal(join(cwd, ".slipway", "container-events", "s1"));
  await journal.makeFolder();
  await journal.setKeeper("token");
  journal.add({ containerId, action: "die", timeMs: 1 });

  git("init");
  expect(readdirSync(journal.folder)).toContain(containerId);
  expect(git("status", "--porcelain")).toBe("");
});
