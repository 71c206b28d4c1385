import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { redisPidOf } from "@slipway/managed-redis/testing";
import { Redis } from "ioredis";
import { expect, it, onTestFinished } from "vitest";
import { clientsFor } from "../support/clients.ts";
import { createJournal, createQueue, endOf, jobReaches } from "../support/jobs.ts";
import { isRunning, launch, SLIPWAY } from "../support/process.ts";
import { useSlipway } from "../support/slipway.ts";
import { admin, command } from "./support.ts";

const slipway = useSlipway(["--max-containers", "2"]);

/** Starts a job that never ends, and gives its process's id. */
async function startSleeper(clients) {
  const journal = createJournal(slipway);
  const queue = await createQueue(clients);
  await jobReaches(clients, await queue.submit({ script: `${journal.write("$$")}; exec sleep 600` }), "RUNNING");
  await expect.poll(() => journal.lines()).toHaveLength(1);
  return Number(journal.lines()[0]);
}

it("asks first, and changes nothing without a terminal", async () => {
  await createQueue(slipway);
  expect(await command(slipway, "reset")).toMatchObject({ code: 2, stderr: expect.stringContaining("--yes") });
  expect((await slipway.batch.describeJobQueues({})).jobQueues).toHaveLength(1);
});

it("cannot be asked for by a web page, and nor can a fault or a repair", async () => {
  for (const path of ["reset", "faults", "reconcile"]) {
    for (const origin of ["https://example.com", "null"]) {
      const request = { method: "POST", headers: { origin }, body: '{"kind":"spot"}' };
      expect((await fetch(`${slipway.url}/_slipway/${path}`, request)).status, path).toBe(403);
    }
  }
  // An image or a link names no origin, but can only GET.
  expect(await admin(slipway, "GET", "reset")).toMatchObject({ code: 404 });
  expect(await admin(slipway, "GET", "reset")).toMatchObject({ code: 404 });
});

it("goes to the Slipway that the greeting's variables name, or else SLIPWAY_PORT", async () => {
  const exports = slipway.process.printed.stdout.match(/^ +export .*$/gm).join("\n");
  const printed = await Promise.all([
    launch(["sh", "-c", `${exports}\n"$@"`, "sh", ...SLIPWAY, "env", "--json"]).exited,
    launch([...SLIPWAY, "env", "--json"], { env: { SLIPWAY_PORT: new URL(slipway.url).port } }).exited,
  ]);
  expect(printed.map(({ stdout }) => JSON.parse(stdout).SLIPWAY_ENDPOINT)).toEqual([slipway.url, slipway.url]);
});

it("ends busy work and erases only its own keys, and then runs new jobs", async () => {
  const redis = new Redis(join(slipway.dataDir, "redis/redis.sock"));
  onTestFinished(() => redis.disconnect());
  await redis.mset({ "slipway-other": "kept", "bull:other:1": "kept" });
  const pid = await startSleeper(slipway.as({ region: "eu-west-1" }));
  const array = await (await createQueue(slipway)).submit({ arrayProperties: { size: 500 } });
  await jobReaches(slipway, `${array}:0`, "SUCCEEDED");
  const isWork = (key) => /^slipway:((index|count):)?(jobs?|job-queues?|tasks?|clusters?):/.test(key);
  expect((await redis.keys("*")).some(isWork)).toBe(true);

  expect(await command(slipway, "reset", "--yes")).toMatchObject({ code: 0, stderr: "" });
  await expect.poll(() => isRunning(pid)).toBe(false);
  const keys = await redis.keys("*");
  expect(keys.filter(isWork)).toEqual([]);
  expect(keys).toEqual(expect.arrayContaining(["bull:other:1", "slipway-other"]));

  const queue = await createQueue(slipway);
  expect(await endOf(slipway, await queue.submit({ arrayProperties: { size: 3 } }))).toMatchObject({
    status: "SUCCEEDED",
  });
  expect(slipway.process.printed.stderr).not.toContain("taken over");
});

it("leaves another instance alone, which keeps nothing if it is ephemeral, even when killed", async () => {
  const env = { TMPDIR: slipway.folder };
  const other = launch([...SLIPWAY, "start", "--ephemeral", "--runtime", "process"], { env });
  onTestFinished(() => other.signal("SIGTERM"));
  const [, url] = await other.prints(/ready at (\S+)\n/);
  const pid = await startSleeper(clientsFor(url));
  expect(await admin(slipway, "POST", "reset")).toEqual({ code: 200, containers: 0, runtimeAvailable: true });
  expect(isRunning(pid)).toBe(true);

  const [name] = readdirSync(slipway.folder).filter((each) => each.startsWith("slipway-ephemeral-"));
  const dataDir = join(slipway.folder, name);
  const redisPid = redisPidOf(dataDir);
  await other.signal("SIGKILL");
  await expect.poll(() => [existsSync(dataDir), isRunning(pid), isRunning(redisPid)]).toEqual([false, false, false]);
});

it("fences off an engine owner in another process", async () => {
  const pid = await startSleeper(slipway);
  const standby = launch([...SLIPWAY, "serve", "ecs-runtime", "--gateway-url", slipway.url], { env: slipway.env });
  onTestFinished(() => standby.signal("SIGTERM"));
  const [, url] = await standby.prints(/ready at (\S+)\n/);
  expect(await admin({ url }, "POST", "app/reset")).toEqual({
    code: 200,
    containers: 1,
    runtimeAvailable: true,
  });
  await expect.poll(() => isRunning(pid)).toBe(false);
  expect(await endOf(slipway, await (await createQueue(slipway)).submit())).toMatchObject({ status: "SUCCEEDED" });
});
