import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { testImage } from "../engine/images.ts";
import { run } from "../engine/programs.ts";
import { createQueue, endOf } from "../support/jobs.ts";
import { TestSlipway } from "../support/slipway.ts";

it("runs jobs and an ephemeral Redis, which mounts nothing, on the current context's engine", async () => {
  const image = await testImage("redis");
  await using slipway = new TestSlipway({ SLIPWAY_RUNTIME: "docker", SLIPWAY_REDIS_IMAGE: image });
  const [PATH, DOCKER_CONFIG] = ["bin", "docker"].map((name) => join(slipway.folder, name));
  mkdirSync(PATH);
  const host = await run("docker", ["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"]);
  const env = { DOCKER_CONFIG, DOCKER_HOST: undefined, DOCKER_CONTEXT: undefined };
  await run("docker", ["context", "create", "chosen", "--docker", `host=${host}`], env);
  await run("docker", ["context", "use", "chosen"], env);
  const redises = async () =>
    (
      await run("docker", [
        "ps",
        "--all",
        "--no-trunc",
        "--filter",
        `ancestor=${image}`,
        "--format",
        "{{.ID}} {{.Command}}",
      ])
    )
      .split("\n")
      .filter((line) => line.includes("REDIS_CONFIG"));
  const others = await redises();

  await slipway.start(["--ephemeral"], { ...env, PATH, SLIPWAY_DATA_DIR: undefined });
  expect((await endOf(slipway, await (await createQueue(slipway)).submit())).status).toBe("SUCCEEDED");
  const [own] = (await redises()).filter((line) => !others.includes(line));
  expect(await run("docker", ["inspect", "--format", "{{json .Mounts}}", own.split(" ")[0]])).not.toContain('"bind"');
  expect(await slipway.stop()).toMatchObject({ code: 0 });
  expect(await redises()).not.toContain(own);
});
