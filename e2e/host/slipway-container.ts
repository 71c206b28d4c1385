import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LABEL_TESTCONTAINERS_SESSION_ID } from "testcontainers";
import { expect, it, onTestFinished } from "vitest";
import { SlipwayContainer } from "../../apps/cli/src/testcontainers.ts";
import { testImage } from "../engine/images.ts";
import { run } from "../engine/programs.ts";
import { clientsFor } from "../support/clients.ts";
import { createQueue, endOf, jobReaches, outputOf } from "../support/jobs.ts";
import { ROOT } from "../support/process.ts";
import { temporaryFolder } from "../support/slipway.ts";

const docker = async (...args) => (await run("docker", args)).split("\n").filter(Boolean);

const SERVICE_WITH_VOLUME = `
Resources:
  Cluster: { Type: AWS::ECS::Cluster, Properties: { ClusterName: web } }
  Definition:
    Type: AWS::ECS::TaskDefinition
    Properties:
      Volumes: [{ Name: scratch }]
      ContainerDefinitions:
        - Name: main
          Image: busybox
          Memory: 16
          Command: [sleep, "600"]
          MountPoints: [{ SourceVolume: scratch, ContainerPath: /scratch }]
  Service:
    Type: AWS::ECS::Service
    Properties: { Cluster: !Ref Cluster, TaskDefinition: !Ref Definition, DesiredCount: 1 }
`;

export function testSlipwayContainer(image) {
  it("applies its template, runs jobs that reach it, and removes their containers even if it has died", {
    timeout: 240_000,
  }, async () => {
    await using slipway = await new SlipwayContainer({
      image,
      redisImage: await testImage("redis"),
      init: `${ROOT}examples/queue.yaml`,
    }).start();
    const clients = clientsFor(slipway.clientConfig.endpoint);
    await slipway.reset();
    expect((await clients.batch.describeJobQueues({})).jobQueues).toHaveLength(1);
    const queue = await createQueue(clients);
    const caller = await queue.submit({
      script: "wget -qO /dev/null $AWS_ENDPOINT_URL/_slipway/health && echo reached",
    });
    const { container } = await jobReaches(clients, await queue.submit({ script: "sleep 600" }), "RUNNING");
    expect(await outputOf(clients, (await endOf(clients, caller)).container)).toEqual(["reached"]);

    const ofJob = ["--all", "--filter", `label=slipway.task=${container.taskArn.slice(-32)}`];
    const [labels] = await docker("ps", ...ofJob, "--format", "{{.Labels}}");
    expect(labels).toContain(`${LABEL_TESTCONTAINERS_SESSION_ID}=`);
    // The job may have joined the container that holds its network.
    const ofStore = ["--all", "--filter", `label=${/slipway\.store=[^,]+/.exec(labels)[0]}`];
    const [network] = await docker("ps", ...ofStore, "--format", "{{.Networks}}");
    const ofServer = ["--filter", `ancestor=${image}`, "--filter", `network=${network}`];
    const { hostname, port } = new URL(slipway.url);
    const [published] = await docker("ps", ...ofServer, "--format", "{{.Ports}}");
    // Tests that run in a container reach the engine by its gateway, which loopback would not serve.
    if (hostname === "127.0.0.1") expect(published).toBe(`127.0.0.1:${port}->4566/tcp`);
    else expect(published).toContain(`:${port}->4566/tcp`);

    await docker("kill", ...(await docker("ps", "--quiet", ...ofServer)));
    await slipway.stop();
    expect(await docker("ps", "--quiet", ...ofStore)).toEqual([]);
    expect(await docker("network", "ls", "--quiet", "--filter", `name=${network}`)).toEqual([]);
  });

  it("leaves no volume of a service that its template made", { timeout: 240_000 }, async () => {
    const folder = temporaryFolder();
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const init = join(folder, "template.yaml");
    writeFileSync(init, SERVICE_WITH_VOLUME);
    await using slipway = await new SlipwayContainer({ image, redisImage: await testImage("redis"), init }).start();
    const [taskArn] = (await clientsFor(slipway.url).ecs.listTasks({ cluster: "web" })).taskArns;
    const ofTask = ["--filter", `label=slipway.task=${taskArn.slice(-32)}`];
    const [storeId] = await docker("ps", ...ofTask, "--format", '{{.Label "slipway.store"}}');
    const volumes = () => docker("volume", "ls", "--quiet", "--filter", `label=slipway.store=${storeId}`);
    expect(await volumes()).toHaveLength(1);

    await slipway.stop();
    expect(await volumes()).toEqual([]);
  });
}
