import { cpSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { TestStack } from "../cloudformation/stacks.ts";
import { endOf, outputOf } from "../support/jobs.ts";
import { launch, ROOT } from "../support/process.ts";
import { useSlipway } from "../support/slipway.ts";
import { pointedAt } from "./pointed-at.ts";

const slipway = useSlipway();
/** The CDK is too large to be one of the workspace's dependencies. */
const folder = join(ROOT, "node_modules/.cache/acceptance/cdk");

async function run(command, env) {
  const { code, stdout, stderr } = await launch(command, { cwd: folder, env }).exited;
  expect(code, stdout + stderr).toBe(0);
  return stdout + stderr;
}

const cdk = (...args) =>
  run([join(folder, "node_modules/.bin/cdk"), ...args], {
    ...pointedAt(slipway),
    CDK_DISABLE_CLI_TELEMETRY: "true",
    CDK_DISABLE_VERSION_CHECK: "true",
  });

const deploy = (...args) => cdk("deploy", "--require-approval", "never", ...args);

async function greeting() {
  const { QueueArn: jobQueue, JobDefinitionArn: jobDefinition } = await new TestStack(slipway, {
    name: "Jobs",
  }).outputs();
  const { jobId } = await slipway.batch.submitJob({ jobName: "greet", jobQueue, jobDefinition });
  return outputOf(slipway, (await endOf(slipway, jobId)).container);
}

beforeAll(async () => {
  for (const file of ["app.js", "cdk.json", "package.json"])
    cpSync(join(ROOT, "examples/cdk", file), join(folder, file));
  await run(["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"], {
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
  });
});

describe("the CDK", () => {
  it("deploys, updates and destroys a Batch queue and a Fargate service", async () => {
    await cdk("bootstrap");
    await deploy("--all");
    expect(await greeting()).toEqual(["hello"]);
    const web = new TestStack(slipway, { name: "Web" });
    const { ClusterName: cluster, ServiceName, ...others } = await web.outputs();
    const [, url] = Object.entries(others).find(([key]) => key.includes("ServiceURL"));
    expect((await launch(["curl", "--silent", url]).exited).stdout).toBe("serving\n");
    expect((await slipway.ecs.describeServices({ cluster, services: [ServiceName] })).services).toMatchObject([
      { runningCount: 1 },
    ]);

    expect(await cdk("diff", "Jobs", "--context", "greeting=again")).toContain("again");
    expect(await deploy("--all", "--force", "--context", "greeting=again")).toMatch(/Web \(no changes\)/);
    expect(await greeting()).toEqual(["again"]);

    await cdk("destroy", "--all", "--force");
    expect((await web.api.describeStacks({})).Stacks).toMatchObject([{ StackName: "CDKToolkit" }]);
    expect((await slipway.batch.describeJobQueues({})).jobQueues).toEqual([]);
    expect((await slipway.ecs.listClusters({})).clusterArns).toEqual([]);
  });
});
