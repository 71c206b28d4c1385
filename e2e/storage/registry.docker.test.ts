import { execFileSync } from "node:child_process";
import { ECR } from "@aws-sdk/client-ecr";
import { afterAll, describe, expect, it } from "vitest";
import { launchTask } from "../ecs/launch-task.ts";
import { run } from "../engine/programs.ts";
import { connect } from "../support/clients.ts";
import { ON_DOCKER, useSlipway } from "../support/slipway.ts";
import { createRepository, digestOf } from "./registry-client.ts";

const slipway = useSlipway([], ON_DOCKER);
const docker = (...args) => run("docker", ["--config", slipway.folder, ...args]);
const outputOf = async (image, definition) => (await launchTask(slipway, [{ image }], { definition })).finalOutput();

// Another engine may be in a virtual machine, whose loopback is not this one.
describe.skipIf(process.env.TEST_ENGINE !== "private")("Slipway's registry", () => {
  let busybox;
  const container = async () => (busybox ??= await docker("create", "busybox"));
  afterAll(() => busybox && docker("rm", busybox));

  it("takes docker's push, and a task runs what the tag holds now, by either name", async () => {
    const { name, uri } = await createRepository(slipway);
    const [{ authorizationToken, proxyEndpoint }] = (await connect(ECR, slipway).getAuthorizationToken({}))
      .authorizationData;
    const [username, password] = atob(authorizationToken).split(":");
    await docker("login", "--username", username, "--password", password, proxyEndpoint);
    for (const word of ["first", "second"]) {
      const id = await docker("commit", "--change", `CMD ["echo", "${word}"]`, await container(), `${uri}:dev`);
      await docker("push", `${uri}:dev`);
      await docker("rmi", "--force", id);
      const names = [`${uri}:dev`, `123456789012.dkr.ecr.us-east-1.amazonaws.com/${name}:dev`];
      expect(await Promise.all(names.map((image) => outputOf(image)))).toEqual([[word], [word]]);
    }
  });

  // Each image prints the architecture that it claims, but holds this engine's busybox, so it needs no emulator.
  it("runs the platform of an index that a task names", async () => {
    const { uri, pushImage, pushManifest } = await createRepository(slipway);
    const files = execFileSync("docker", ["export", await container()], { maxBuffer: 2 ** 26 });
    const manifests = [];
    for (const architecture of ["amd64", "arm64"]) {
      const platform = { architecture, os: "linux" };
      const rootfs = { type: "layers", diff_ids: [digestOf(files)] };
      const configuration = { ...platform, config: { Cmd: ["/bin/echo", architecture] }, rootfs };
      manifests.push({ ...(await pushImage(files, undefined, configuration)), platform });
    }
    await pushManifest("index", { manifests }, "latest");
    const outputs = [undefined, "ARM64", "X86_64"].map((cpuArchitecture) =>
      outputOf(uri, { runtimePlatform: { cpuArchitecture } }),
    );
    expect(await Promise.all(outputs)).toEqual([[process.arch === "x64" ? "amd64" : "arm64"], ["arm64"], ["amd64"]]);
  });
});
