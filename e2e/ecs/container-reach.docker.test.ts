import { expect, it, onTestFinished } from "vitest";
import { run } from "../engine/programs.ts";
import { uniqueName } from "../support/clients.ts";
import { expectJobToBeConfined, reachFromOwnContainer } from "../support/reach.ts";
import { ON_DOCKER, TestSlipway } from "../support/slipway.ts";
import { execIn, idleTask } from "../support/tasks-inside.ts";

const REFUSED = { api: 403, admin: 403 };
const HEALTH = "/_slipway/health";

async function started(flags = []) {
  const slipway = new TestSlipway(ON_DOCKER);
  await slipway.start(flags);
  return slipway;
}

it("serves a job the APIs and its own metadata, and serves nobody else at that address", async () => {
  await using slipway = await started();
  const url = await expectJobToBeConfined(slipway);
  // The engine hands the addresses of those tasks on to this container and the next.
  expect(await reachFromOwnContainer(url)).toEqual(REFUSED);

  await using otherStore = await started();
  await using task = await idleTask(otherStore);
  expect((await execIn(otherStore, task.taskArn, `wget -qO- ${url}${HEALTH}`)).stderr).toContain("403");
  expect((await fetch(url + HEALTH)).status).toBe(403);
});

it("serves the APIs to the user's own containers on --task-network", async () => {
  const network = uniqueName("tasks");
  await run("docker", ["network", "create", network]);
  onTestFinished(() => run("docker", ["network", "rm", network]));
  await using slipway = await started(["--task-network", network]);
  const url = await expectJobToBeConfined(slipway);
  expect(await reachFromOwnContainer(url, ["--network", network])).toEqual({ api: 200, admin: 403 });
});

it("tells each container of an awsvpc task about its sibling, and turns off the lookup of EC2 credentials", async () => {
  await using slipway = await started();
  await using task = await idleTask(slipway, {
    names: ["app", "sidecar"],
    definition: { networkMode: "awsvpc" },
    networkConfiguration: { awsvpcConfiguration: { subnets: ["subnet-1"] } },
  });
  const script = `echo $AWS_EC2_METADATA_DISABLED; wget -qO- \${ECS_CONTAINER_METADATA_URI_V4%0}1`;
  const { stdout } = await execIn(slipway, task.taskArn, script, ["--container", "app"]);
  expect(stdout).toMatch(/^true\n.*"Name":"sidecar"/);
});
