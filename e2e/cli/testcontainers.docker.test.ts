import { SlipwayContainer } from "@slipway/testing/testcontainers";
import { LABEL_TESTCONTAINERS_SESSION_ID } from "testcontainers";
import { expect, it } from "vitest";
import { testImage } from "../engine/images.ts";
import { run } from "../engine/programs.ts";
import { useSlipwayImage } from "../engine/slipway-image.ts";
import { clientsFor } from "../support/clients.ts";
import { createQueue, endOf, jobReaches, outputOf } from "../support/jobs.ts";
import { ROOT } from "../support/process.ts";

const image = useSlipwayImage();
const docker = async (...args) => (await run("docker", args)).split("\n").filter(Boolean);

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
  const caller = await queue.submit({ script: "wget -qO /dev/null $AWS_ENDPOINT_URL/_slipway/health && echo reached" });
  const { container } = await jobReaches(clients, await queue.submit({ script: "sleep 600" }), "RUNNING");
  expect(await outputOf(clients, (await endOf(clients, caller)).container)).toEqual(["reached"]);

  const ofJob = ["--all", "--filter", `label=slipway.task=${container.taskArn.slice(-32)}`];
  const [labels] = await docker("ps", ...ofJob, "--format", "{{.Labels}}");
  expect(labels).toContain(`${LABEL_TESTCONTAINERS_SESSION_ID}=`);
  const [network] = await docker("ps", ...ofJob, "--format", "{{.Networks}}");
  const ofServer = ["--filter", `ancestor=${image}`, "--filter", `network=${network}`];
  expect(await docker("ps", ...ofServer, "--format", "{{.Ports}}")).toEqual([`${new URL(slipway.url).host}->4566/tcp`]);

  await docker("kill", ...(await docker("ps", "--quiet", ...ofServer)));
  await slipway.stop();
  expect(await docker("ps", "--quiet", ...ofJob)).toEqual([]);
  expect(await docker("network", "ls", "--quiet", "--filter", `name=${network}`)).toEqual([]);
});
