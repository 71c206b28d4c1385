import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { run } from "../engine/programs.ts";
import { clientsFor } from "../support/clients.ts";
import { shell, until } from "../support/jobs.ts";
import { launch, SLIPWAY } from "../support/process.ts";
import { ON_DOCKER, useSlipway } from "../support/slipway.ts";
import { startStallingRegistry } from "./stalling-registry.ts";
import { command, launchCommand, whyOf } from "./support.ts";

const slipway = useSlipway([], ON_DOCKER).shareFolder();

/** Starts a task with a shared volume, and gives a function that lists what its store has on the engine. */
async function occupy({ ecs }) {
  const container = { name: "main", image: "busybox", memory: 16, command: shell("trap exit TERM; sleep 600 & wait") };
  await ecs.registerTaskDefinition({
    family: "idle",
    volumes: [{ name: "kept", dockerVolumeConfiguration: { scope: "shared", autoprovision: true } }],
    containerDefinitions: [{ ...container, mountPoints: [{ sourceVolume: "kept", containerPath: "/kept" }] }],
  });
  const { taskArn } = (await ecs.runTask({ taskDefinition: "idle" })).tasks[0];
  const { runtimeId } = await until(async () => {
    const [task] = (await ecs.describeTasks({ tasks: [taskArn] })).tasks;
    expect(task.lastStatus).toBe("RUNNING");
    return task.containers[0];
  });
  const storeId = await run("docker", ["inspect", "--format", '{{index .Config.Labels "slipway.store"}}', runtimeId]);
  const count = async (...words) =>
    (await run("docker", [...words, "--quiet", "--filter", `label=slipway.store=${storeId}`])).match(/\S+/g)?.length ??
    0;
  return async () => ({ containers: await count("ps", "--all"), volumes: await count("volume", "ls") });
}

describe.concurrent("on an engine", () => {
  it("has doctor see a container reach Slipway", async ({ expect }) => {
    const { code, stdout } = await command(slipway, "doctor");
    expect(stdout).toMatch(
      /^ok +server .+\nok +redis .+\nok +engine .+\nok +reach +A container reached Slipway at http/,
    );
    expect(code).toBe(0);
  });

  // Another engine may be in a virtual machine, whose loopback is not this one.
  it.skipIf(process.env.TEST_ENGINE !== "private")(
    "has run and why tell of a pull",
    async ({ expect, onTestFinished }) => {
      using registry = await startStallingRegistry();
      const running = launchCommand(slipway, ["run", registry.image]);
      onTestFinished(() => running.signal("SIGINT"));
      await expect.poll(() => running.printed.stderr).toMatch(/^Pulling \S+ \[#+-+\] [\d.]+\/4\.0 MB$/m);
      expect(await whyOf(slipway, "slow")).toBe(`pull: is waiting for the image ${registry.image} to be pulled.`);
      expect(await running.signal("SIGINT")).toMatchObject({ code: 130 });
    },
  );

  it("has run explain a memory kill", async ({ expect }) => {
    const greedy = shell("dd if=/dev/zero of=/dev/null bs=200M count=1");
    expect(await command(slipway, "run", "busybox", "--memory", "16", "--", ...greedy)).toMatchObject({
      code: 137,
      stderr: expect.stringContaining("was killed for using more than its 16 MiB of memory."),
    });
  });
});

it("removes its own containers and volumes on reset, and an ephemeral one removes its own at exit", async ({
  expect,
  onTestFinished,
}) => {
  const other = launch([...SLIPWAY, "start", "--ephemeral"], { env: ON_DOCKER });
  onTestFinished(() => other.signal("SIGTERM"));
  const [, url] = await other.prints(/ready at (\S+)\n/);
  const [ours, others] = await Promise.all([slipway, clientsFor(url)].map(occupy));

  expect(await command(slipway, "reset", "--yes")).toMatchObject({ code: 0, stderr: "" });
  expect([await ours(), await others()]).toEqual([
    { containers: 0, volumes: 0 },
    { containers: 1, volumes: 1 },
  ]);
  expect(await other.signal("SIGTERM")).toMatchObject({ code: 0 });
  expect(await others()).toEqual({ containers: 0, volumes: 0 });
});

it("mounts a folder with -v, for reading alone if asked", async () => {
  const write = (mode, word) =>
    command(slipway, "run", "-v", `${slipway.shared}:/v${mode}`, "busybox", "--", ...shell(`echo ${word} > /v/note`));
  expect(await write("", "written")).toMatchObject({ code: 0 });
  expect(await write(":ro", "changed")).toMatchObject({ code: 1, stdout: expect.stringContaining("Read-only") });
  expect(readFileSync(join(slipway.shared, "note"), "utf8")).toBe("written\n");
});
