import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ECS, waitUntilServicesInactive, waitUntilServicesStable } from "@aws-sdk/client-ecs";

const readJson = (name) => JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));
const definition = readJson("task-definition.json");
const request = readJson("service.json");
const { cluster, serviceName } = request;

const ecs = new ECS({
  endpoint: process.env.AWS_ENDPOINT_URL ?? "http://127.0.0.1:4566",
  region: "us-east-1",
  credentials: { accessKeyId: "test", secretAccessKey: "test" },
});

// By default a waiter looks every 15 s.
const wait = (waiter) =>
  waiter({ client: ecs, minDelay: 0.2, maxDelay: 0.5, maxWaitTime: 120 }, { cluster, services: [serviceName] });

/** With no health check, a task can count as ready a moment before it listens. */
async function fetchPage(url, triesLeft = 50) {
  try {
    return (await (await fetch(url)).text()).trim();
  } catch (error) {
    if (triesLeft === 0) throw error;
    await sleep(200);
    return fetchPage(url, triesLeft - 1);
  }
}

/** Waits for the deployment to end, then fetches the page from each task. */
async function report(title) {
  await wait(waitUntilServicesStable);
  const { serviceDeployments } = await ecs.listServiceDeployments({ cluster, service: serviceName });
  console.log(`${title}: ${serviceDeployments[0].status}`);
  const { taskArns } = await ecs.listTasks({ cluster, serviceName });
  for (const { containers } of (await ecs.describeTasks({ cluster, tasks: taskArns })).tasks) {
    const [{ hostPort }] = containers.find(({ name }) => name === "cache").networkBindings;
    const url = `http://127.0.0.1:${hostPort}/`;
    console.log(`  ${url} ${await fetchPage(url)}`);
  }
}

async function deploy(environment) {
  const [app, cache] = definition.containerDefinitions;
  const containerDefinitions = [{ ...app, environment }, cache];
  const { taskDefinition } = await ecs.registerTaskDefinition({ ...definition, containerDefinitions });
  await ecs.updateService({ cluster, service: serviceName, taskDefinition: taskDefinition.taskDefinitionArn });
}

await ecs.createCluster({ clusterName: cluster });
await ecs.registerTaskDefinition(definition);
await ecs.createService(request);
try {
  await report("First deployment");

  await deploy([{ name: "GREETING", value: "Hello from version 2" }]);
  await report("Good deployment");

  // Without its variable the app exits at once, which trips the circuit breaker.
  await deploy([]);
  await report("Bad deployment");
} finally {
  await ecs.deleteService({ cluster, service: serviceName, force: true });
  await wait(waitUntilServicesInactive);
  await ecs.deleteCluster({ cluster });
}
