import { expect, it } from "vitest";
import {
  allOutputOf,
  createGate,
  createJournal,
  createQueue,
  describeJob,
  endOf,
  jobReaches,
  outputOf,
} from "../support/jobs.ts";
import { openOnDocker } from "./support.ts";

it("runs every job once although BullMQ's keys keep being deleted", async () => {
  await using slipway = await openOnDocker().start();
  await expect.poll(() => slipway.redis.keys("slipway:bull:*")).not.toEqual([]);
  const journal = createJournal(slipway);
  const queue = await createQueue(slipway);
  const id = await queue.submit({
    script: journal.write("$AWS_BATCH_JOB_ARRAY_INDEX of $AWS_BATCH_JOB_ARRAY_SIZE"),
    arrayProperties: { size: 8 },
  });
  let deleted = 0;
  const statusAfterDeleting = async () => {
    for (const key of await slipway.redis.keys("slipway:bull:*")) deleted += await slipway.redis.del(key);
    return (await describeJob(slipway, id)).status;
  };
  await expect.poll(statusAfterDeleting, { interval: 1 }).toBe("SUCCEEDED");
  expect(deleted).toBeGreaterThan(0);
  expect(journal.lines().sort()).toEqual([..."01234567"].map((index) => `${index} of 8`));
});

it("stops running containers on SIGTERM, and one that then exits 0 has not succeeded", async () => {
  await using slipway = await openOnDocker().start();
  const script = "trap 'echo bye; exit 0' TERM; echo ready; while :; do sleep 0.05; done";
  const running = await jobReaches(slipway, await (await createQueue(slipway)).submit({ script }), "RUNNING");
  await expect.poll(() => outputOf(slipway, running.container)).toEqual(["ready"]);

  expect(await slipway.stop()).toMatchObject({ code: 0 });
  expect(await slipway.driver.list()).toEqual([]);
  await slipway.start();
  const job = await describeJob(slipway, running.jobId);
  expect(job).toMatchObject({ status: "FAILED", statusReason: "Job interrupted by a Slipway restart" });
  expect(await outputOf(slipway, job.container)).toEqual(["ready", "bye"]);
});

it("leaves a container to the next start with --keep-running, and misses none of what it prints", async () => {
  await using slipway = await openOnDocker().start(["--keep-running"]);
  const gate = createGate(slipway);
  const script = `n=0; ${gate.wait.replace("sleep 0.05", "echo $((n += 1)); usleep 2000")}; echo "$n in all"`;
  const { jobId } = await jobReaches(slipway, await (await createQueue(slipway)).submit({ script }), "RUNNING");

  await slipway.stop();
  await slipway.start();
  await slipway.stop("SIGKILL");
  await slipway.start();
  gate.open();
  const job = await endOf(slipway, jobId);
  const lines = await allOutputOf(slipway, job.container);
  const count = lines.length - 1;
  expect(job.status).toBe("SUCCEEDED");
  expect(lines).toEqual([...Array.from({ length: count }, (_, index) => `${index + 1}`), `${count} in all`]);
});
