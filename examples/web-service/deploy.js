import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ECS, waitUntilServicesInactive } from "@aws-sdk/client-ecs";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";

const readJson = (name) => JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));
const definition = readJson("task-definition.json");
const request = readJson("service.json");
const { cluster, serviceName: service } = request;

const options = {
  endpoint: process.env.AWS_ENDPOINT_URL ?? "http://127.0.0.1:4566",
  region: "us-east-1",
  credentials: { accessKeyId: "test", secretAccessKey: "test" },
};
const ecs = new ECS(options);
const elb = new ElasticLoadBalancingV2(options);

async function createTargetGroup(Name) {
  const check = { HealthCheckPath: "/health", HealthCheckIntervalSeconds: 5, HealthCheckTimeoutSeconds: 4 };
  const target = { Protocol: "HTTP", Port: 8080, VpcId: "vpc-1", TargetType: "ip" };
  return (await elb.createTargetGroup({ Name, ...target, ...check })).TargetGroups[0].TargetGroupArn;
}

async function register(environment) {
  const [app] = definition.containerDefinitions;
  const variables = Object.entries(environment).map(([name, value]) => ({ name, value }));
  const containerDefinitions = [{ ...app, environment: variables }];
  return (await ecs.registerTaskDefinition({ ...definition, containerDefinitions })).taskDefinition.taskDefinitionArn;
}

async function deploymentEnd() {
  for (; ; await sleep(100)) {
    const [latest] = (await ecs.listServiceDeployments({ cluster, service })).serviceDeployments;
    if (latest.finishedAt) return latest.status;
  }
}

/** Calls the balancer without a pause for as long as the deployment lasts, and prints each kind of answer. */
async function deploy(title, url, strategy, environment) {
  const answers = new Map();
  let isDeploying = true;
  const call = async () => {
    const answer = await fetch(url).then(async (reply) => `${reply.status} ${(await reply.text()).trim()}`, String);
    answers.set(answer, (answers.get(answer) ?? 0) + 1);
  };
  await call();
  const traffic = (async () => {
    for (; isDeploying; await sleep(5)) await call();
  })();
  const taskDefinition = await register(environment);
  await ecs.updateService({ cluster, service, taskDefinition, deploymentConfiguration: { strategy } });
  console.log(`${title}: ${await deploymentEnd()}`);
  isDeploying = false;
  await traffic;
  for (const [answer, count] of answers) console.log(`  ${count} times ${answer}`);
}

const [blue, green] = [await createTargetGroup("web-blue"), await createTargetGroup("web-green")];
const { LoadBalancers } = await elb.createLoadBalancer({ Name: "web", Subnets: ["subnet-1", "subnet-2"] });
const [{ LoadBalancerArn, DNSName }] = LoadBalancers;
const DefaultActions = [{ Type: "forward", TargetGroupArn: blue }];
const { Listeners } = await elb.createListener({ LoadBalancerArn, Protocol: "HTTP", Port: 80, DefaultActions });
const [{ RuleArn }] = (await elb.describeRules({ ListenerArn: Listeners[0].ListenerArn })).Rules;
const advancedConfiguration = { alternateTargetGroupArn: green, productionListenerRule: RuleArn };

await ecs.createCluster({ clusterName: cluster });
await ecs.registerTaskDefinition(definition);
await ecs.createService({
  ...request,
  loadBalancers: [{ targetGroupArn: blue, containerName: "app", containerPort: 8080, advancedConfiguration }],
});
try {
  console.log(`First deployment: ${await deploymentEnd()}, at http://${DNSName}/`);
  // Unlike curl and browsers, Node asks the system for the name, and not every system knows it.
  const url = `http://127.0.0.1:${DNSName.split(":")[1]}/`;
  await deploy("Rolling", url, "ROLLING", { VERSION: "2" });
  await deploy("Blue/green", url, "BLUE_GREEN", { VERSION: "3" });
  await deploy("Wrong health path", url, "ROLLING", { VERSION: "4", HEALTH_PATH: "healthz" });
} finally {
  await ecs.deleteService({ cluster, service, force: true });
  const patience = { client: ecs, minDelay: 0.2, maxDelay: 0.5, maxWaitTime: 120 };
  await waitUntilServicesInactive(patience, { cluster, services: [service] });
  await ecs.deleteCluster({ cluster });
  await elb.deleteLoadBalancer({ LoadBalancerArn });
  for (const TargetGroupArn of [blue, green]) await elb.deleteTargetGroup({ TargetGroupArn });
}
