import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { run } from "../engine/programs.ts";
import { startTestRegistry } from "../engine/test-registry.ts";
import { ON_DOCKER, useSlipway } from "../support/slipway.ts";
import { launchTask } from "./launch-task.ts";

const slipway = useSlipway([], ON_DOCKER);
const docker = (...args) => run("docker", args);
const [NATIVE, FOREIGN] = process.arch === "arm64" ? ["arm64", "amd64"] : ["amd64", "arm64"];
const CPU_ARCHITECTURES = { amd64: "X86_64", arm64: "ARM64" };

/** Gives what the image printed, or why it did not run. */
async function runOn(architecture, image) {
  const definition = architecture && { runtimePlatform: { cpuArchitecture: CPU_ARCHITECTURES[architecture] } };
  const task = await launchTask(slipway, [{ image }], { definition });
  const { stoppedReason, containers } = await task.reaches("STOPPED");
  return containers[0].exitCode === 0 ? (await task.output())[0] : stoppedReason;
}

// Another engine may be in a virtual machine, whose loopback is not this one.
describe.skipIf(process.env.TEST_ENGINE !== "private")("a pull", () => {
  let registry;
  beforeAll(async () => {
    registry = await startTestRegistry();
  });
  afterAll(() => registry?.close());

  it.concurrent("gives each task the architecture that it names, and else the engine's own", async () => {
    const image = registry.publish("both", [NATIVE, FOREIGN]);
    const printed = [];
    for (const architecture of [undefined, FOREIGN, undefined, FOREIGN]) printed.push(await runOn(architecture, image));
    expect(printed).toEqual([NATIVE, FOREIGN, NATIVE, FOREIGN]);
  });

  it.concurrent("brings an image that has only a foreign architecture, which then serves any task that names none", async () => {
    const image = registry.publish("foreign", [FOREIGN]);
    expect([await runOn(FOREIGN, image), await runOn(undefined, image)]).toEqual([FOREIGN, FOREIGN]);
    expect(await runOn(NATIVE, image)).toMatch(/^CannotPullContainerError: .*(no matching manifest|no image found)/);
  });

  it.concurrent("never replaces an image that was built here", async () => {
    const image = registry.publish("rebuilt", [NATIVE, FOREIGN]);
    const id = await docker("create", "busybox");
    await docker("commit", "--change", 'CMD ["echo", "built here"]', id, image);
    await docker("rm", id);
    expect(await runOn(FOREIGN, image)).toBe("built here");
    expect(slipway.process.printed.stderr).toContain(`The image ${image} is not for ${FOREIGN}`);
  });

  it.concurrent("is tried again while the registry throttles it", async () => {
    registry.throttles.set("throttled", 2);
    expect(await runOn(undefined, registry.publish("throttled", [NATIVE]))).toBe(NATIVE);
  });
});

describe("a container's ulimits", () => {
  const limitsOf = async (ulimits) => {
    const task = await launchTask(slipway, [{ script: "ulimit -Sn; ulimit -Hn", ulimits }]);
    return (await task.finalOutput()).map(Number);
  };
  const grants = (limit) =>
    docker("run", "--rm", "--ulimit", `nofile=${limit}`, "busybox", "true").then(
      () => true,
      () => false,
    );

  it("allow as many open files as on AWS, or as the engine can grant", async () => {
    let hard = 65_536;
    while (!(await grants(hard))) hard /= 2;
    expect(await limitsOf()).toEqual([Math.min(32_768, hard), hard]);
  });

  it("are lowered, with a warning, if the engine cannot grant them", async () => {
    let hardLimit = 65_536;
    while (await grants(hardLimit)) hardLimit *= 4;
    const [soft, hard] = await limitsOf([{ name: "nofile", softLimit: 512, hardLimit }]);
    expect([soft, await grants(hard), await grants(hard * 2)]).toEqual([512, true, false]);
    expect(slipway.process.printed.stderr).toContain(`nofile=${hardLimit}, so containers get at most ${hard}.`);
  });
});
