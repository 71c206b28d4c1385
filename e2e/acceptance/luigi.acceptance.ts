import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { findProgram, run } from "../engine/programs.ts";
import { createJournal } from "../support/jobs.ts";
import { launch, ROOT } from "../support/process.ts";
import { useSlipway } from "../support/slipway.ts";
import { pointedAt } from "./pointed-at.ts";

const slipway = useSlipway(["--init", join(ROOT, "examples/queue.yaml")]);
const cache = join(ROOT, "node_modules/.cache/acceptance/luigi");
const program = process.env.LUIGI ?? join(cache, "bin/luigi");

beforeAll(async () => {
  if (process.env.LUIGI || existsSync(program)) return;
  if (!findProgram("micromamba")) {
    throw new Error("Luigi is missing. Install micromamba, or set LUIGI to a `luigi` that has boto3 1.28 or newer.");
  }
  await run("micromamba", ["create", "-y", "-p", cache, "-c", "conda-forge", "luigi=3.8", "boto3>=1.28"]);
});

function luigi(task, script) {
  const flags = ["--script", script, "--local-scheduler", "--retcode-task-failed", "1"];
  const env = { ...pointedAt(slipway), PYTHONPATH: ".", PYTHONDONTWRITEBYTECODE: "1" };
  return launch([program, "--module", "tasks", task, ...flags], { cwd: join(ROOT, "examples/luigi"), env }).exited;
}

describe("Luigi", () => {
  it.each(["OnBatch", "OnEcs"])("runs %s to its end", async (task) => {
    const journal = createJournal(slipway);
    const { code, stderr } = await luigi(task, `sleep 1; ${journal.write(task)}`);
    expect(code, stderr).toBe(0);
    expect(journal.lines()).toEqual([task]);
  });

  it.each([
    ["OnBatch", /BatchJobException: Job [\w-]{36} failed: 42\n/],
    ["OnEcs", /RuntimeError: Essential container in task exited, with exit code 3\n/],
  ])("says why %s failed", async (task, reason) => {
    expect(await luigi(task, "echo $((6 * 7)); exit 3")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(reason),
    });
  });
});
