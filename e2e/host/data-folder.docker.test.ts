import { mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { run } from "../engine/programs.ts";
import { refusal } from "../support/clients.ts";
import { createGate, createQueue, endOf, jobReaches, outputOf, registerDefinition } from "../support/jobs.ts";
import { launch, SLIPWAY } from "../support/process.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";

const reset = ({ url }) => fetch(`${url}/_slipway/reset`, { method: "POST" });
const containersOf = ({ container }) =>
  run("docker", ["ps", "--all", "--quiet", "--filter", `label=slipway.task=${container.taskArn.split("/").at(-1)}`]);

it("leaves the original's containers and volumes alone in a copy, whether the original runs or not", async () => {
  await using original = await new TestSlipway(ON_DOCKER).shareFolder().start(["--keep-running"]);
  const queue = await createQueue(original);
  const { volumes, mountPoints } = original.containerDefaults;
  const jobDefinition = await registerDefinition(original, {
    containerProperties: {
      volumes: [...volumes, { name: "efs", efsVolumeConfiguration: { fileSystemId: "fs-12345678" } }],
      mountPoints: [...mountPoints, { sourceVolume: "efs", containerPath: "/efs" }],
    },
  });
  await endOf(original, await queue.submit({ jobDefinition, script: "echo kept > /efs/file" }));
  const gate = createGate(original);
  const jobId = await queue.submit({ script: gate.wait });
  await jobReaches(original, jobId, "RUNNING");

  async function useCopy(meanwhile) {
    await using copy = new TestSlipway(ON_DOCKER);
    await run("cp", ["-a", original.dataDir, copy.dataDir]);
    await meanwhile?.();
    await copy.start();
    expect(await endOf(copy, jobId)).toMatchObject({
      status: "FAILED",
      statusReason: expect.stringContaining("interrupted"),
    });
    expect((await reset(copy)).status).toBe(200);
  }
  await original.stop();
  await useCopy();
  await useCopy(() => original.start());

  gate.open();
  expect((await endOf(original, jobId)).status).toBe("SUCCEEDED");
  const reader = await endOf(original, await queue.submit({ jobDefinition, script: "cat /efs/file" }));
  expect(await outputOf(original, reader.container)).toEqual(["kept"]);
  await reset(original);
});

it("still removes its containers at a stop after its folder was deleted", async () => {
  await using slipway = await new TestSlipway(ON_DOCKER).start();
  const job = await jobReaches(slipway, await (await createQueue(slipway)).submit({ script: "sleep 120" }), "RUNNING");
  expect(await containersOf(job)).not.toBe("");
  rmSync(slipway.dataDir, { recursive: true });
  expect(await slipway.stop()).toMatchObject({ code: 0 });
  expect(await containersOf(job)).toBe("");
});

// Mounting needs root, as a private engine does.
it.skipIf(process.env.TEST_ENGINE !== "private")(
  "says that the disk is full, and carries on once there is room",
  async () => {
    const slipway = new TestSlipway(ON_DOCKER).shareFolder();
    mkdirSync(slipway.dataDir);
    await run("mount", ["-t", "tmpfs", "-o", "size=4m", "tmpfs", slipway.dataDir]);
    const filler = join(slipway.dataDir, "filler");
    const fillUpTo = (leftBytes) => {
      const { bavail, bsize } = statfsSync(slipway.dataDir);
      writeFileSync(filler, Buffer.alloc(bavail * bsize - leftBytes));
    };
    const message = expect.stringMatching(/The disk that holds the data folder .+ is full/);
    try {
      await slipway.start();
      const gate = createGate(slipway);
      const queue = await createQueue(slipway);
      const jobId = await queue.submit({ script: `echo a; ${gate.wait}; echo b` });
      await jobReaches(slipway, jobId, "RUNNING");

      fillUpTo(0);
      expect(await refusal(queue.submit())).toMatchObject({ status: 503, message });
      expect(await slipway.health()).toMatchObject({ code: 503, redis: { detail: message } });
      gate.open();
      rmSync(filler);
      await expect.poll(() => slipway.health()).toMatchObject({ code: 200 });
      const job = await endOf(slipway, jobId);
      expect([job.status, await outputOf(slipway, job.container)]).toEqual(["SUCCEEDED", ["a", "b"]]);

      // A write that is larger than the room left makes Redis exit.
      const stream = { logGroupName: "/aws/batch/job", logStreamName: "large" };
      await slipway.logs.createLogStream(stream);
      const logEvents = Array.from({ length: 4 }, () => ({ timestamp: Date.now(), message: "x".repeat(200_000) }));
      fillUpTo(400 * 1024);
      expect(await refusal(slipway.logs.putLogEvents({ ...stream, logEvents }))).toMatchObject({
        status: 503,
        message,
      });
      rmSync(filler);
      await expect.poll(() => slipway.health()).toMatchObject({ code: 200 });
      expect((await endOf(slipway, await queue.submit())).status).toBe("SUCCEEDED");

      fillUpTo(0);
      expect((await slipway.stop()).stderr).not.toContain("Redis is not answering");
      expect(await launch([...SLIPWAY, "start"], { env: slipway.env }).exited).toMatchObject({
        code: 1,
        stderr: message,
      });
    } finally {
      await slipway.stop();
      await run("umount", [slipway.dataDir]);
      await slipway[Symbol.asyncDispose]();
    }
  },
);
