import { join } from "node:path";
import { build } from "esbuild";
import { beforeAll, describe, expect, it } from "vitest";
import { testImage } from "../engine/images.ts";
import { hasProgram } from "../engine/programs.ts";
import { createQueue, endOf, outputOf, registerDefinition, sized } from "../support/jobs.ts";
import { launch, ROOT } from "../support/process.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";
import { execArguments, execIn, idleTask } from "../support/tasks-inside.ts";

const withPlugin = hasProgram("session-manager-plugin", "the test of an ExecuteCommand session");
const slipway = new TestSlipway({ ...ON_DOCKER, SLIPWAY_ALLOW_PRIVILEGED: "true" }).shareFolder();
let queue;
let task;

beforeAll(async () => {
  await slipway.start();
  return () => slipway[Symbol.asyncDispose]();
});
beforeAll(async () => {
  const request = { container: { user: "65534" }, enableExecuteCommand: true };
  [queue, task] = await Promise.all([createQueue(slipway), idleTask(slipway, request)]);
});

const inside = (script) => execIn(slipway, task.taskArn, script);

/** Runs a program that uses the official SDK as a job, and gives its output. */
async function runWithSdk(name, contents) {
  const outfile = join(slipway.shared, `${name}.cjs`);
  await build({ stdin: { contents, resolveDir: `${ROOT}e2e` }, outfile, bundle: true, platform: "node" });
  const command = ["node", "--no-warnings", outfile];
  const containerProperties = { image: await testImage("node"), command, resourceRequirements: sized(1, 256) };
  const jobDefinition = await registerDefinition(slipway, { containerProperties });
  return outputOf(slipway, (await endOf(slipway, await queue.submit({ jobDefinition, jobName: name }))).container);
}

describe.concurrent("in a container", () => {
  it("an SDK calls Slipway back with no set-up", async () => {
    const program = `new (require("@aws-sdk/client-batch").Batch)().describeJobs({ jobs: [process.env.AWS_BATCH_JOB_ID] })
      .then(({ jobs }) => console.log(jobs[0].jobName))`;
    expect(await runWithSdk("self-aware", program)).toEqual(["self-aware"]);
  });

  it("S3 is at the same address", async () => {
    const program = `const s3 = new (require("@aws-sdk/client-s3").S3)();
      const at = { Bucket: "inside", Key: "note" };
      s3.createBucket(at).then(() => s3.putObject({ ...at, Body: "héllo" })).then(() => s3.getObject(at))
        .then(({ Body }) => Body.transformToString()).then(console.log)`;
    expect(await runWithSdk("s3", program)).toEqual(["héllo"]);
  });

  it("the metadata and the statistics are the engine's", async () => {
    const read = async (path) => JSON.parse((await inside(`wget -qO- $ECS_CONTAINER_METADATA_URI_V4${path}`)).stdout);
    const [own, stats, addresses] = await Promise.all([read(""), read("/task/stats"), inside("ip -4 address")]);
    const [{ runtimeId }] = task.containers;
    expect(own).toMatchObject({ DockerId: runtimeId, ImageID: expect.stringMatching(/^sha256:/) });
    expect(addresses.stdout).toContain(`inet ${own.Networks[0].IPv4Addresses[0]}/`);
    expect(stats[runtimeId].memory_stats.limit).toBe(64 * 1024 * 1024);
  });

  it("host network mode reaches Slipway too", async () => {
    await using onHost = await idleTask(slipway, { definition: { networkMode: "host" } });
    const { stdout } = await execIn(slipway, onHost.taskArn, "wget -qO- $ECS_CONTAINER_METADATA_URI_V4/task");
    expect(JSON.parse(stdout).TaskARN).toBe(onHost.taskArn);
  });

  it("slipway exec pipes input and both outputs, as the container's user", async () => {
    const running = launch(execArguments(slipway, task.taskArn, "wc -c; id -u >&2; exit 7"), { stdio: "pipe" });
    running.stdin.end(Buffer.alloc(3_000_000));
    expect(await running.exited).toMatchObject({ code: 7, stdout: "3000000\n", stderr: "65534\n" });
  });

  it("slipway exec gives all the output of a command that leaves its input unread", async () => {
    const running = launch(execArguments(slipway, task.taskArn, "sleep 1; seq 100000; exit 4"), { stdio: "pipe" });
    running.stdin.on("error", () => {}).end(Buffer.alloc(30_000_000));
    const { code, stdout, stderr } = await running.exited;
    expect([code, stderr, stdout.split("\n").length]).toEqual([4, "", 100_001]);
  });

  // util-linux's `script` lends a terminal.
  it.runIf(process.platform === "linux" && hasProgram("script", "the test of a terminal"))(
    "slipway exec follows a terminal's size",
    async () => {
      const sizeIs = (size) => `until [ "$(stty size)" = "${size}" ]; do sleep 0.05; done`;
      const script = `${sizeIs("30 100")}; echo ready; ${sizeIs("40 120")}; read line; echo got $line; exit 3`;
      const words = execArguments(slipway, task.taskArn, script).map((word) => `'${word}'`);
      const command = `tty; stty rows 30 cols 100; ${words.join(" ")}`;
      const running = launch(["script", "-qec", command, "/dev/null"], { stdio: "pipe" });
      const [, device] = await running.prints(/(\/dev\/\S+)[\s\S]*ready/);
      // Many sizes in quick succession, as when a window is dragged.
      const drag = Array.from({ length: 20 }, (_, step) => ["cols", String(101 + step)]).flat();
      await launch(["stty", "-F", device, "rows", "40", ...drag]).exited;
      running.stdin.write("typed\r");
      expect(await running.exited).toMatchObject({ code: 3, stdout: expect.stringContaining("got typed") });
    },
  );

  it.runIf(withPlugin)("ExecuteCommand works with AWS's plugin, as root", async () => {
    const command = `sh -c 'echo user $(id -u); read line; seq 20000; echo "got $line"'`;
    const { session } = await slipway.ecs.executeCommand({ task: task.taskArn, command, interactive: true });
    const target = JSON.stringify({ Target: "ecs:default" });
    const words = [JSON.stringify(session), "us-east-1", "StartSession", "", target, slipway.url];
    const env = { AWS_ACCESS_KEY_ID: "test", AWS_SECRET_ACCESS_KEY: "test" };
    const running = launch(["session-manager-plugin", ...words], { stdio: "pipe", env });
    await running.prints(/user 0/);
    running.stdin.write("typed\n");
    const { stdout } = await running.exited;
    expect(stdout.match(/^\d+\r$/gm)).toHaveLength(20_000);
    expect(stdout).toMatch(/got typed\s+Exiting session/);
  });
});

it("an adopted container still reaches a Slipway that has restarted on the same port", async () => {
  await slipway.stop("SIGKILL");
  await slipway.start(["--port", new URL(slipway.url).port]);
  expect(JSON.parse((await inside("wget -qO- $AWS_ENDPOINT_URL/_slipway/health")).stdout).status).toBe("ok");
});
