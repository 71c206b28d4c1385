import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { redisPidOf, redisUrlOf } from "@slipway/managed-redis/testing";
import { Redis } from "ioredis";
import { describe, expect, it } from "vitest";
import { refusal } from "../support/clients.ts";
import { createGate, createQueue, endOf, jobReaches, outputOf } from "../support/jobs.ts";
import { isRunning, launch, SLIPWAY } from "../support/process.ts";
import { TestSlipway } from "../support/slipway.ts";

/** Leaves a job waiting at a gate, and Slipway stopped. */
async function leaveJobRunning(slipway, beforeStop) {
  await slipway.start(["--keep-running"]);
  const gate = createGate(slipway);
  const jobId = await (await createQueue(slipway)).submit({ script: `echo a; ${gate.wait}; echo b` });
  await jobReaches(slipway, jobId, "RUNNING");
  await beforeStop?.(slipway);
  await slipway.stop();
  return { gate, jobId };
}

/** Takes away what the first release did not write. */
async function forgetLocation({ dataDir }) {
  const redis = new Redis(redisUrlOf(dataDir));
  const format = await redis.get("slipway:format:current");
  await redis.set("slipway:format:current", format.replace(/,"location":\{.*?\}/, ""));
  redis.disconnect();
  writeFileSync(join(dataDir, "redis", "store-id"), "");
}

describe.concurrent.each([
  ["this release", undefined],
  ["the first release", forgetLocation],
])("a folder of %s", (_, age) => {
  it("keeps its running job when it is moved", async ({ expect }) => {
    await using slipway = new TestSlipway();
    const { gate, jobId } = await leaveJobRunning(slipway, age);
    slipway.env.SLIPWAY_DATA_DIR = join(slipway.folder, "moved");
    renameSync(slipway.dataDir, slipway.env.SLIPWAY_DATA_DIR);
    await slipway.start();
    gate.open();
    const job = await endOf(slipway, jobId);
    expect(job.status).toBe("SUCCEEDED");
    expect(await outputOf(slipway, job.container)).toEqual(["a", "b"]);
  });

  it("keeps its running job when a copy is started and stopped", async ({ expect }) => {
    await using original = new TestSlipway();
    await using copy = new TestSlipway();
    const { gate, jobId } = await leaveJobRunning(original, age);
    execFileSync("cp", ["-R", original.dataDir, copy.dataDir]);
    await copy.start();
    await copy.stop();
    expect(copy.process.printed.stderr).toContain("is a copy of");
    await copy.start();
    expect(await endOf(copy, jobId)).toMatchObject({
      status: "FAILED",
      statusReason: expect.stringContaining("interrupted"),
    });
    expect(copy.process.printed.stderr).not.toContain("is a copy of");

    await original.start();
    gate.open();
    expect((await endOf(original, jobId)).status).toBe("SUCCEEDED");
  });
});

it("refuses writes once its folder is deleted, and at its stop spares a new Slipway at the same path", async () => {
  await using slipway = await new TestSlipway().start();
  const redisPid = redisPidOf(slipway.dataDir);
  rmSync(slipway.dataDir, { recursive: true });
  const refused = { status: 503, message: expect.stringContaining("was deleted or moved") };
  expect(await refusal(slipway.batch.createSchedulingPolicy({ name: "lost" }))).toMatchObject(refused);
  expect(await slipway.health()).toMatchObject({ code: 503, redis: { detail: refused.message } });

  await using next = await new TestSlipway({ SLIPWAY_DATA_DIR: slipway.dataDir }).start();
  const nextRedisPid = redisPidOf(slipway.dataDir);
  expect(await refusal(slipway.batch.createSchedulingPolicy({ name: "lost" }))).toMatchObject(refused);
  expect(await slipway.stop()).toMatchObject({ code: 0 });
  expect(isRunning(redisPid)).toBe(false);
  await next.batch.createSchedulingPolicy({ name: "kept" });
  expect(redisPidOf(slipway.dataDir)).toBe(nextRedisPid);
});

describe.concurrent("git", () => {
  const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" });

  /** What `git add -A` stages while a job runs. */
  async function staged(slipway) {
    git(slipway.folder, "init");
    await slipway.start();
    await jobReaches(slipway, await (await createQueue(slipway)).submit({ script: "exec sleep 120" }), "RUNNING");
    git(slipway.folder, "add", "-A");
    return git(slipway.folder, "ls-files").split("\n").filter(Boolean);
  }

  it("stages nothing of a folder that Slipway made", async ({ expect }) => {
    await using slipway = new TestSlipway();
    expect(await staged(slipway)).toEqual([]);
    expect(existsSync(join(slipway.dataDir, ".gitignore"))).toBe(true);
  });

  it("stages the user's own files, and only those, of a folder that holds both", async ({ expect }) => {
    await using slipway = new TestSlipway();
    const own = [".gitignore", "notes.txt", "processes/billing/flow.bpmn", "redis/redis.conf"];
    for (const name of own) {
      mkdirSync(join(slipway.dataDir, name, ".."), { recursive: true });
      writeFileSync(join(slipway.dataDir, name), "# mine\n");
    }
    expect(await staged(slipway)).toEqual(own.map((name) => `data/${name}`));
    expect(readFileSync(join(slipway.dataDir, ".gitignore"), "utf8")).toBe("# mine\n");
  });
});

it("refuses native Windows, and names WSL", async () => {
  await using slipway = new TestSlipway();
  const [node, ...command] = SLIPWAY;
  const pretend = 'data:text/javascript,Object.defineProperty(process,"platform",{value:"win32"})';
  const outcome = await launch([node, "--import", pretend, ...command, "start"], { env: slipway.env }).exited;
  expect(outcome).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: On Windows, Slipway needs WSL.*\n$/),
  });
  expect(existsSync(slipway.dataDir)).toBe(false);
});
