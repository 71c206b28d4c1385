import { expect } from "vitest";
import { run } from "../engine/programs.ts";
import { createQueue, endOf, outputOf } from "./jobs.ts";
import { execIn, idleTask } from "./tasks-inside.ts";

/** A shell function that prints the status of a request: `status URL [wget's options]`. */
const STATUS = `status() { wget -S -O /dev/null "$@" 2>&1 | awk '/^ *HTTP/ { print $2; exit }'; }`;
/** Unsigned, so that nothing rests on the credentials that a container is given. */
const LIST_SECRETS = "--header X-Amz-Target:secretsmanager.ListSecrets --post-data {}";
const WEBSOCKET = "--header Connection:Upgrade --header Upgrade:websocket";

/** The statuses that a container of the user's gets from the AWS APIs, and from an admin route. */
export async function reachFromOwnContainer(url, flags = []) {
  const script = `${STATUS}; status ${url} ${LIST_SECRETS}; status ${url}/_slipway/metrics`;
  const [api, admin] = (await run("docker", ["run", "--rm", ...flags, "busybox", "sh", "-c", script])).split("\n");
  return { api: Number(api), admin: Number(admin) };
}

/** Gives the address at which the job reached Slipway. */
export async function expectJobToBeConfined(slipway) {
  await using other = await idleTask(slipway);
  const othersMetadata = (await execIn(slipway, other.taskArn, "echo $ECS_CONTAINER_METADATA_URI_V4")).stdout.trim();
  const expected = {
    [`$AWS_ENDPOINT_URL ${LIST_SECRETS}`]: "200",
    "$ECS_CONTAINER_METADATA_URI_V4/task": "200",
    "$AWS_ENDPOINT_URL/_slipway/health": "200",
    [`${othersMetadata}/task`]: "403",
    "$AWS_ENDPOINT_URL/_slipway/": "403",
    "$AWS_ENDPOINT_URL/_slipway/metrics --header Host:localhost": "403",
    [`$AWS_ENDPOINT_URL/_slipway/ecs-runtime/exec ${WEBSOCKET}`]: "403",
    "$AWS_ENDPOINT_URL/_slipway/reset --post-data {}": "403",
  };
  const requests = Object.keys(expected);
  const script = [STATUS, ...requests.map((request) => `status ${request}`), "echo $AWS_ENDPOINT_URL"].join("; ");
  const job = await endOf(slipway, await (await createQueue(slipway)).submit({ script }));
  const lines = await outputOf(slipway, job.container);
  expect(Object.fromEntries(requests.map((request, index) => [request, lines[index]]))).toEqual(expected);
  return lines.at(-1);
}
