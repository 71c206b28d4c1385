import { chmodSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { beforeAll, describe, expect, it } from "vitest";
import { connect } from "../support/clients.ts";
import {
  createQueue,
  describeJob,
  endOf,
  jobReaches,
  outputOf,
  registerDefinition,
  sized,
  until,
} from "../support/jobs.ts";
import { ON_DOCKER, useSlipway } from "../support/slipway.ts";
import { range, registerNodes } from "./multi-node.ts";

const slipway = useSlipway([], ON_DOCKER).shareFolder();
const SERVE = "mkdir /www && echo hello > /www/index.html && exec httpd -f -p 8080 -h /www";
const fetchFrom = (host) => `until wget -qO- http://${host}:8080/ 2>/dev/null; do sleep 0.1; done`;
// As process 1, a command would ignore SIGTERM.
const WITH_INIT = { linuxParameters: { initProcessEnabled: true } };
let queue;

beforeAll(async () => {
  queue = await createQueue(slipway, { resources: { maxvCpus: 4096, instanceTypes: ["u7in-32tb", "p2"] } });
});

async function runWith(script, containerProperties) {
  const jobDefinition = await registerDefinition(slipway, { containerProperties });
  return endOf(slipway, await queue.submit({ jobDefinition, script }));
}

async function submitTask(containers, task) {
  const filled = containers.map(({ script, ...container }) => range("", script, container).container);
  const ecsProperties = { taskProperties: [{ ...task, containers: filled }] };
  return queue.submit({ jobDefinition: await registerDefinition(slipway, { ecsProperties }) });
}

const containersOf = ({ ecsProperties }) => ecsProperties.taskProperties[0].containers;

describe.concurrent("a job of several containers", () => {
  it("has nodes that reach each other, each on the same port of its own address", async () => {
    // As in Metaflow, the main node finds its own address by its hostname.
    // nc can hang up before it has sent anything, so both sides keep trying.
    const hear = 'peer=; while [ -z "$peer" ]; do peer=$(nc -l -p 700$node); done';
    const main = `hostname -i; for node in 1 2; do ${hear}; ${fetchFrom("$peer")}; done`;
    const tell = `me=$(hostname -i); while sleep 0.2; do echo $me | nc $AWS_BATCH_JOB_MAIN_NODE_PRIVATE_IPV4_ADDRESS 700$AWS_BATCH_JOB_NODE_INDEX; done`;
    const ranges = [
      range("0", main),
      range("1:", `(${tell}) & ${SERVE.replace("hello", "$AWS_BATCH_JOB_NODE_INDEX")}`, WITH_INIT),
    ];
    const id = await queue.submit({ jobDefinition: await registerNodes(slipway, 3, ranges) });
    await jobReaches(slipway, id, "SUCCEEDED");
    const nodes = await Promise.all([0, 1, 2].map((index) => endOf(slipway, `${id}#${index}`)));
    const addresses = nodes.map(({ container }) => container.networkInterfaces[0].privateIpv4Address);
    const [own, ...heard] = await outputOf(slipway, nodes[0].container);
    expect([own, heard, new Set(addresses).size]).toEqual([addresses[0], ["1", "2"], 3]);
  });

  it("starts them in order, with a volume and localhost to share", async () => {
    const mountPoints = [{ sourceVolume: "scratch", containerPath: "/scratch" }];
    const dependsOn = [
      { containerName: "prepare", condition: "SUCCESS" },
      { containerName: "server", condition: "START" },
    ];
    const id = await submitTask(
      [
        { name: "main", script: `cat /scratch/note; ${fetchFrom("127.0.0.1")}`, mountPoints, dependsOn },
        { name: "prepare", script: "sleep 0.3; echo prepared > /scratch/note", mountPoints, essential: false },
        { name: "server", script: SERVE, essential: false, ...WITH_INIT },
      ],
      { volumes: [{ name: "scratch" }] },
    );
    const containers = containersOf(await jobReaches(slipway, id, "SUCCEEDED"));
    expect(containers.map(({ exitCode }) => exitCode)).toEqual([0, 0, 143]);
    expect(await outputOf(slipway, containers[0])).toEqual(["prepared", "hello"]);
  });
});

describe.concurrent("a job's container", () => {
  it("has its user, mounts, limits, read-only root and Linux parameters", async () => {
    chmodSync(slipway.shared, 0o777);
    const checks = {
      "echo $(id -u):$(id -g)": "1234:5678",
      "echo $(ulimit -Sn) $(ulimit -Hn)": "111 222",
      "awk '$2 == \"/\" { print substr($4, 1, 2) }' /proc/mounts": "ro",
      "echo kept > /out/note && cat /in/note": "kept",
      "touch /in/other 2>/dev/null || echo refused": "refused",
      'df -k /dev/shm /fast | awk \'NR > 1 { printf "%s ", $2 } END { print "KiB" }\'': "7168 3072 KiB",
      "grep -o init /proc/1/comm": "init",
    };
    const job = await runWith(Object.keys(checks).join("; "), {
      user: "1234:5678",
      readonlyRootFilesystem: true,
      ulimits: [{ name: "nofile", softLimit: 111, hardLimit: 222 }],
      mountPoints: [
        { sourceVolume: "shared", containerPath: "/out" },
        { sourceVolume: "shared", containerPath: "/in", readOnly: true },
      ],
      linuxParameters: { initProcessEnabled: true, sharedMemorySize: 7, tmpfs: [{ containerPath: "/fast", size: 3 }] },
    });
    expect(await outputOf(slipway, job.container)).toEqual(Object.values(checks));
    expect(readFileSync(join(slipway.shared, "note"), "utf8")).toBe("kept\n");
  });

  it("gets its secrets, and logs where its configuration says", async () => {
    const secrets = connect(SecretsManager, slipway);
    const { ARN: valueFrom } = await secrets.createSecret({ Name: "password", SecretString: "sesame" });
    await slipway.logs.createLogGroup({ logGroupName: "own" });
    const job = await runWith('echo "$PASSWORD" | rev', {
      executionRoleArn: "role",
      secrets: [{ name: "PASSWORD", valueFrom }],
      logConfiguration: { logDriver: "awslogs", options: { "awslogs-group": "own", "awslogs-stream-prefix": "mine" } },
    });
    expect(job.container.logStreamName).toMatch(/^mine\/default\//);
    expect(await outputOf(slipway, job.container, "own")).toEqual(["emases"]);
    expect(JSON.stringify(job)).not.toContain("sesame");
  });

  it("runs with more vCPUs than the host has", async () => {
    const resourceRequirements = sized(Math.max(300, availableParallelism() + 1), 64);
    expect(await runWith("true", { resourceRequirements })).toMatchObject({ status: "SUCCEEDED" });
  });

  it("asks the engine for its GPUs, and fails if that has too few", async () => {
    const job = await runWith("true", { resourceRequirements: [...sized(1, 64), { type: "GPU", value: "16" }] });
    expect(job).toMatchObject({
      status: "FAILED",
      container: { reason: expect.stringMatching(/(gpu|nvidia).*--gpus ignore/is) },
    });
    expect(job.container.exitCode).toBeUndefined();
  });

  it("gets SIGTERM when it is terminated, and SIGKILL if it carries on", async () => {
    const script = "trap 'echo heard' TERM; echo ready; while :; do sleep 0.1; done";
    const jobId = await submitTask([{ name: "stubborn", script, stopTimeout: 2 }]);
    const [container] = containersOf(await jobReaches(slipway, jobId, "RUNNING"));
    await until(async () => expect(await outputOf(slipway, container)).toEqual(["ready"]));
    await slipway.batch.terminateJob({ jobId, reason: "enough" });
    await jobReaches(slipway, jobId, { status: "FAILED", statusReason: "enough" });
    expect(containersOf(await describeJob(slipway, jobId))).toMatchObject([{ exitCode: 137 }]);
    expect((await outputOf(slipway, container)).slice(0, 2)).toEqual(["ready", "heard"]);
  });
});
