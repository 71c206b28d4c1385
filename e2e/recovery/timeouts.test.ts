import { expect, it } from "vitest";
import { createGate, createJournal, createQueue, endOf, jobReaches, until } from "../support/jobs.ts";
import { TestSlipway } from "../support/slipway.ts";

it("fails a job that outlasts its timeout and exits 0 while Slipway is down, and only that one", async () => {
  await using slipway = await new TestSlipway().start();
  const queue = await createQueue(slipway);
  const [gate, journal] = [createGate(slipway), createJournal(slipway)];
  const submit = (attemptDurationSeconds) =>
    queue.submit({
      script: `${gate.wait}; ${journal.write("done")}`,
      timeout: { attemptDurationSeconds },
      retryStrategy: { attempts: 2 },
    });
  const [late, inTime] = [await submit(600), await submit(2_000_000_000)];
  const dependant = await queue.submit({ dependsOn: [{ jobId: late }] });
  for (const id of [late, inTime]) await jobReaches(slipway, id, "RUNNING");

  await slipway.stop("SIGKILL");
  gate.open();
  await until(() => expect(journal.lines()).toHaveLength(2));
  // At this scale the first timeout is under a millisecond, and the second over half an hour.
  await slipway.start(["--time-scale", "1000000"]);

  expect(await endOf(slipway, late)).toMatchObject({
    status: "FAILED",
    statusReason: "Job attempt duration exceeded timeout",
    attempts: [{ container: { exitCode: 0 } }],
  });
  expect((await endOf(slipway, dependant)).statusReason).toBe("Dependent Job failed");
  expect((await endOf(slipway, inTime)).status).toBe("SUCCEEDED");
});
