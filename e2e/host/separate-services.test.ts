import { flagOf, urlSettingOf } from "@slipway/config";
import { startTestRedis } from "@slipway/managed-redis/testing";
import { beforeAll, describe, expect, it } from "vitest";
import { APPS } from "../../apps/cli/src/apps.ts";
import { clientsFor, refusal } from "../support/clients.ts";
import { createQueue, endOf, outputOf, taskOf } from "../support/jobs.ts";
import { launch, SLIPWAY } from "../support/process.ts";
import { healthAt } from "../support/slipway.ts";
import { send } from "./http.ts";
import { scrape } from "./prometheus.ts";

const running = {};
const urls = {};
let redis;
let gateway;

async function serve(name, ...flags) {
  const env = {
    SLIPWAY_PORT: "0",
    SLIPWAY_RUNTIME: "process",
    SLIPWAY_DATA_DIR: redis.dataDir,
    SLIPWAY_ALLOW_HOST: "allowed.test",
    SLIPWAY_REDIS_URL: redis.url,
  };
  running[name] = launch([...SLIPWAY, "serve", name, ...flags], { env });
  [, urls[name]] = await running[name].prints(new RegExp(`^Slipway's ${name} service is ready at (\\S+)\n`));
}

beforeAll(async () => {
  redis = await startTestRedis();
  return async () => {
    await Promise.all(Object.values(running).map((service) => service.signal("SIGTERM")));
    await redis.stop();
  };
});

beforeAll(async () => {
  await Promise.all(APPS.filter(({ name }) => name !== "batch").map(({ name }) => serve(name)));
  await serve("batch", "--ecs-url", urls["ecs-runtime"]);
  await serve("gateway", ...APPS.flatMap((app) => [flagOf(urlSettingOf(app)), urls[app.name]]));
  gateway = clientsFor(urls.gateway);
});

describe("separate processes on one Redis", () => {
  it("run a job through the gateway", async () => {
    const queue = await createQueue(gateway);
    const job = await endOf(gateway, await queue.submit({ script: "echo héllo; exit 7" }));
    expect(job).toMatchObject({ status: "FAILED", container: { exitCode: 7 } });
    expect(await outputOf(gateway, job.container)).toEqual(["héllo"]);
    expect(await taskOf(gateway, job.container)).toMatchObject({
      lastStatus: "STOPPED",
      containers: [{ exitCode: 7 }],
    });
  });

  it("each answer an SDK on their own port, from the same state", async () => {
    const { arn } = await clientsFor(urls.batch).batch.createSchedulingPolicy({ name: "direct" });
    const { cluster } = await clientsFor(urls["ecs-runtime"]).ecs.createCluster({ clusterName: "direct" });
    await clientsFor(urls.logs).logs.createLogGroup({ logGroupName: "direct" });
    expect((await gateway.batch.listSchedulingPolicies({})).schedulingPolicies).toEqual([{ arn }]);
    expect((await gateway.ecs.listClusters({})).clusterArns).toContain(cluster.clusterArn);
    expect((await gateway.logs.describeLogGroups({ logGroupNamePrefix: "direct" })).logGroups).toHaveLength(1);
  });

  it("carry the caller's scope, a path's label and a query across the hop", async () => {
    const { batch } = clientsFor(urls.gateway, { account: "333333333333", region: "ap-south-1" });
    const { arn: resourceArn } = await batch.createSchedulingPolicy({ name: "tagged", tags: { "a b": "1", c: "2" } });
    expect(resourceArn).toContain(":ap-south-1:333333333333:");
    await batch.untagResource({ resourceArn, tagKeys: ["a b"] });
    expect((await batch.listTagsForResource({ resourceArn })).tags).toEqual({ c: "2" });
  });

  it("report health and metrics alone, and together through the gateway", async () => {
    expect(await healthAt(urls.logs)).toEqual({ code: 200, status: "ok", redis: { available: true } });
    expect(await healthAt(urls.gateway)).toMatchObject({
      code: 200,
      runtime: { name: "process", available: true },
      services: { batch: "ok", "ecs-runtime": "ok", logs: "ok" },
    });
    const alone = await Promise.all(["batch", "ecs-runtime", "logs"].map((name) => scrape(urls[name])));
    expect(Object.keys(await scrape(urls.gateway))).toEqual(expect.arrayContaining(alone.flatMap(Object.keys)));
  });
});

describe.each(["gateway", "batch", "ecs-runtime", "logs"])("the port of %s", (name) => {
  const askHealth = (headers) => send(urls[name], { method: "GET", path: "/_slipway/health", headers });

  it("is on loopback", () => {
    expect(urls[name]).toMatch(/^http:\/\/127\.0\.0\.1:/);
  });

  it.each([{ host: "foreign.test" }, { origin: "https://foreign.test" }, { origin: "null" }])(
    "refuses %o, for the API and the admin routes",
    async (headers) => {
      const call = { path: "/v1/createschedulingpolicy", headers, body: '{"name":"foreign"}' };
      for (const response of [await send(urls[name], call), await askHealth(headers)]) {
        expect(response).toMatchObject({ status: 403, headers: { "x-amzn-errortype": "AccessDeniedException" } });
        expect(response.body).toContain("--allow-host");
      }
      expect(JSON.stringify(await gateway.batch.listSchedulingPolicies({}))).not.toContain("foreign");
    },
  );

  it("accepts its compose name, loopback and an allowed name", async () => {
    const accepted = [
      { host: `${name}:4566` },
      { host: "localhost:4566", origin: "http://localhost:3000" },
      { host: "allowed.test", origin: "https://allowed.test" },
    ];
    for (const headers of accepted) expect(await askHealth(headers)).toMatchObject({ status: 200 });
  });
});

describe("with one service down", () => {
  it("the gateway answers 503 for that one, names it in health, and serves the others", async () => {
    expect(await running.logs.signal("SIGTERM")).toMatchObject({ code: 0, stderr: "" });
    expect(await refusal(gateway.logs.describeLogGroups({}))).toEqual({
      name: "ServiceUnavailableException",
      message: `Slipway's logs service is not answering at ${urls.logs}.`,
      status: 503,
    });
    expect(await healthAt(urls.gateway)).toMatchObject({
      code: 503,
      status: "unavailable",
      services: { batch: "ok", "ecs-runtime": "ok", logs: "unavailable" },
    });
    const queue = await createQueue(gateway);
    expect(await endOf(gateway, await queue.submit())).toMatchObject({ status: "SUCCEEDED" });
    expect(await scrape(urls.gateway)).toMatchObject({ 'slipway_batch_jobs{status="SUCCEEDED"}': 1 });
  });
});
