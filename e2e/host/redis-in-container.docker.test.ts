import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { testImage } from "../engine/images.ts";
import { run } from "../engine/programs.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";

it("runs Redis in a container when none is on PATH, and finds its data after a kill and after a stop", async () => {
  const image = await testImage("redis");
  await using slipway = new TestSlipway({ ...ON_DOCKER, SLIPWAY_REDIS_IMAGE: image });
  slipway.env.PATH = join(slipway.folder, "bin");
  mkdirSync(slipway.env.PATH);
  const containers = () => run("docker", ["ps", "--all", "--quiet", "--filter", `volume=${slipway.dataDir}/redis`]);

  await slipway.start();
  expect(slipway.process.printed.stderr).toContain(`Redis runs in a container of ${image}`);
  const { arn } = await slipway.batch.createSchedulingPolicy({ name: "kept" });
  const first = await containers();
  expect(first).not.toBe("");

  await slipway.stop("SIGKILL");
  await slipway.start();
  expect(await containers()).toBe(first);
  expect(await slipway.stop()).toMatchObject({ code: 0 });
  expect(await containers()).toBe("");

  await slipway.start();
  expect((await slipway.batch.listSchedulingPolicies({})).schedulingPolicies).toEqual([{ arn }]);
});
