import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { findProgram, installPrograms } from "../engine/programs.ts";
import { endOf, outputOf } from "../support/jobs.ts";
import { launch, ROOT } from "../support/process.ts";
import { useSlipway } from "../support/slipway.ts";
import { pointedAt } from "./pointed-at.ts";

const slipway = useSlipway();
const cluster = "ansible";

beforeAll(() => {
  // Debian's Ansible brings its AWS modules, but not their boto3. That is no program, so it always counts as missing.
  if (!findProgram("ansible-playbook")) installPrograms({ "ansible-playbook": "ansible", boto3: "python3-boto3" });
  if (!findProgram("ansible-playbook")) {
    throw new Error("Ansible is missing. On Debian: apt-get install ansible python3-boto3");
  }
});

/** Runs the example, and gives the names of the tasks that changed something. */
async function play(...flags) {
  const env = {
    ...pointedAt(slipway),
    AWS_URL: slipway.url,
    LC_ALL: "C.UTF-8",
    ANSIBLE_PIPELINING: "true",
    ANSIBLE_REMOTE_TEMP: join(slipway.folder, "ansible"),
    ANSIBLE_STDOUT_CALLBACK: "ansible.posix.json",
  };
  const command = ["ansible-playbook", join(ROOT, "examples/ansible/site.yml"), ...flags];
  const { code, stdout, stderr } = await launch(command, { env }).exited;
  expect(code, stdout.slice(-6000) + stderr).toBe(0);
  return JSON.parse(stdout).plays[0].tasks.flatMap(({ task, hosts }) => (hosts.localhost.changed ? task.name : []));
}

async function state() {
  const { batch, ecs } = slipway;
  const { jobId } = await batch.submitJob({ jobName: "greet", jobQueue: "ansible", jobDefinition: "greet" });
  const [{ runningCount }] = (await ecs.describeServices({ cluster, services: ["web"] })).services;
  return {
    printed: await outputOf(slipway, (await endOf(slipway, jobId)).container),
    maxvCpus: (await batch.describeComputeEnvironments({})).computeEnvironments[0].computeResources.maxvCpus,
    tags: (await ecs.describeClusters({ clusters: [cluster], include: ["TAGS"] })).clusters[0].tags,
    runningCount,
  };
}

const tagged = (value) => [{ key: "greeting", value }];

describe("Ansible", () => {
  const UPDATE = ["--extra-vars", "greeting=again max_vcpus=8 replicas=2"];

  it("creates a queue and a service, and a second run changes nothing", async () => {
    expect(await play()).toHaveLength(7);
    expect(await state()).toEqual({ printed: ["hello"], maxvCpus: 4, tags: tagged("hello"), runningCount: 1 });
    expect(await play()).toEqual([]);
  });

  it("updates them, and a second run changes nothing", async () => {
    expect(await play(...UPDATE)).toEqual([
      "Compute environment",
      "Job definition",
      "Cluster's tags",
      "Task definition",
      "Service",
    ]);
    expect(await state()).toEqual({ printed: ["again"], maxvCpus: 8, tags: tagged("again"), runningCount: 2 });
    expect(await play(...UPDATE)).toEqual([]);
  });

  it("runs a task and stops it", async () => {
    expect(await play(...UPDATE, "--tags", "task")).toEqual(["Run", "Stop"]);
    const { taskArns } = await slipway.ecs.listTasks({ cluster, desiredStatus: "STOPPED" });
    const { tasks } = await slipway.ecs.describeTasks({ cluster, tasks: taskArns, include: ["TAGS"] });
    expect(tasks.filter(({ startedBy }) => startedBy === "ansible")).toMatchObject([
      { lastStatus: "STOPPED", stopCode: "UserInitiated", tags: [{ key: "purpose", value: "trial" }] },
    ]);
  });

  it("removes everything", async () => {
    const { batch, ecs } = slipway;
    await play("--tags", "remove");
    expect([
      ...(await batch.describeComputeEnvironments({})).computeEnvironments,
      ...(await batch.describeJobQueues({})).jobQueues,
      ...(await batch.describeJobDefinitions({ status: "ACTIVE" })).jobDefinitions,
      ...(await ecs.listClusters({})).clusterArns,
      ...(await ecs.listTaskDefinitions({ familyPrefix: "web" })).taskDefinitionArns,
    ]).toEqual([]);
  });
});
