import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { run } from "../engine/programs.ts";
import { createJournal, createQueue, endOf } from "../support/jobs.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";
import { INTERRUPTED, startPoliteJobs } from "./polite-jobs.ts";

const docker = (...args) => run("docker", args);
const isPodman = (await docker("version")).includes("Podman");
const startSlipway = (flags) => new TestSlipway(ON_DOCKER).shareFolder().start(flags);
const isOnRecord = ({ dataDir }, { containerId }) =>
  readdirSync(join(dataDir, "container-events"), { recursive: true }).some((path) => path.endsWith(containerId));

/** Docker keeps its last 256 events, and each update of a container makes one. */
async function fillEventHistory() {
  const id = await docker("create", "busybox");
  await docker("update", "--cpu-shares", "512", ...Array(256).fill(id));
  await docker("rm", id);
}

it("interrupts a job that exits 0 on `docker stop` or on SIGTERM", async () => {
  await using slipway = await startSlipway();
  const [stopped, signalled] = await startPoliteJobs(slipway, 2);
  await docker("stop", stopped.containerId);
  await docker("kill", "--signal", "TERM", signalled.containerId);
  for (const { jobId } of [stopped, signalled]) {
    const job = await endOf(slipway, jobId);
    expect(job).toMatchObject(INTERRUPTED);
    expect(job.container.exitCode).toBeUndefined();
  }
});

it("lets a job finish after signals that do not ask it to end", async () => {
  await using slipway = await startSlipway();
  const [{ jobId, containerId, finish }] = await startPoliteJobs(slipway, 1);
  for (const signal of ["WINCH", "STOP", "CONT"]) await docker("kill", "--signal", signal, containerId);
  finish();
  // Podman does not say which signal it sent.
  expect(await endOf(slipway, jobId)).toMatchObject(isPodman ? INTERRUPTED : { status: "SUCCEEDED" });
});

it.each([
  ["killed", "SIGKILL", []],
  ["stopped with --keep-running", "SIGTERM", ["--keep-running"]],
])("tells a stop from a success while Slipway is %s, however busy the engine is", async (_, signal, flags) => {
  await using slipway = await startSlipway(flags);
  const [stopped, finished] = await startPoliteJobs(slipway, 2);
  const journal = createJournal(slipway);
  const queue = await createQueue(slipway);
  const dependant = await queue.submit({ script: journal.write("ran"), dependsOn: [{ jobId: stopped.jobId }] });

  await slipway.stop(signal);
  await docker("stop", stopped.containerId);
  finished.finish();
  await docker("wait", finished.containerId);
  if (!isPodman) {
    await expect.poll(() => isOnRecord(slipway, finished)).toBe(true);
    await fillEventHistory();
  }
  await slipway.start();

  expect(await endOf(slipway, stopped.jobId)).toMatchObject(INTERRUPTED);
  expect(await endOf(slipway, finished.jobId)).toMatchObject({ status: "SUCCEEDED", attempts: [{}] });
  expect((await endOf(slipway, dependant)).status).toBe("FAILED");
  expect(journal.lines()).toEqual([]);
});

it.skipIf(isPodman).each([
  ["its last job ends", (_slipway, job) => job.finish()],
  ["Slipway is back", (slipway) => slipway.start()],
])("leaves no recorder running once %s", async (_, release) => {
  await using slipway = await startSlipway();
  const [job] = await startPoliteJobs(slipway, 1);
  const recorders = async () =>
    (await run("ps", ["-axww", "-o", "command="]))
      .split("\n")
      .filter((line) => line.startsWith(process.execPath) && line.includes(`${slipway.dataDir}/container-events`));
  await slipway.stop("SIGKILL");
  await expect.poll(recorders).toHaveLength(1);
  await release(slipway, job);
  await expect.poll(recorders).toEqual([]);
});
