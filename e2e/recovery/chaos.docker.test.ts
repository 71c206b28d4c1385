import { setTimeout as sleep } from "node:timers/promises";
import { redisPidOf } from "@slipway/managed-redis/testing";
import { expect, it } from "vitest";
import { randomFrom } from "../simulation/random.ts";
import { createJournal, createQueue, endOf, outputOf } from "../support/jobs.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";

const KILLS = Number(process.env.CHAOS_KILLS ?? 3);
const JOBS_PER_KILL = 10;

it(`runs ${KILLS * JOBS_PER_KILL} jobs exactly once through ${KILLS} kills`, {
  timeout: 90_000 + KILLS * 20_000,
}, async () => {
  await using slipway = await new TestSlipway(ON_DOCKER).shareFolder().start();
  const random = randomFrom(KILLS);
  const marks = createJournal(slipway);
  const { name: jobQueue, jobDefinition } = await createQueue(slipway, { resources: { maxvCpus: 8 } });
  const command = ["sh", "-c", `${marks.write("$AWS_BATCH_JOB_ID")}; echo begun; sleep 0.2; echo ended`];
  const ids = [];

  for (let kill = 0; kill < KILLS; kill++) {
    for (let job = 0; job < JOBS_PER_KILL; job++) {
      ids.push(
        (await slipway.batch.submitJob({ jobName: "chaos", jobQueue, jobDefinition, containerOverrides: { command } }))
          .jobId,
      );
    }
    // The moment is the point here: any will do, and none can make the test fail wrongly.
    await sleep(random.between(0, 2_500));
    const redisPid = redisPidOf(slipway.dataDir);
    const stopped = slipway.stop("SIGKILL");
    if (random.chance(0.5)) process.kill(redisPid, "SIGKILL");
    await stopped;
    await slipway.start();
  }

  for (const id of ids) {
    const job = await endOf(slipway, id);
    expect(job).toMatchObject({ status: "SUCCEEDED", attempts: [{ container: { exitCode: 0 } }] });
    expect(await outputOf(slipway, job.container)).toEqual(["begun", "ended"]);
  }
  expect(marks.lines().sort()).toEqual(ids.sort());
});
