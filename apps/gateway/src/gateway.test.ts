import { authorizationFor } from "@slipway/aws-protocol";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createGateway } from "./index.ts";

const json = (body, status = 200) => ({ status, headers: {}, body: JSON.stringify(body) });
const DOWN = json({ __type: "ServiceUnavailableException" }, 503);
const ECS_TARGET = { "x-amz-target": "AmazonEC2ContainerServiceV20141113.ListClusters" };
const signedFor = (service) => ({ authorization: authorizationFor({ account: "a", region: "r" }, service) });

/** Sends one request to a gateway whose services give `answers`. `asked` names those that it called. */
async function ask(request, answers = {}) {
  const asked = [];
  const service = (name) => async () => {
    asked.push(name);
    return answers[name] ?? DOWN;
  };
  const gateway = createGateway(
    {
      batch: service("batch"),
      "ecs-runtime": service("ecs-runtime"),
      logs: service("logs"),
      neighbours: service("neighbours"),
      cloudformation: service("cloudformation"),
    },
    { settings: { upstreamServices: [] }, divert() {} },
  );
  return { ...(await gateway({ method: "GET", url: "/", headers: {}, body: Buffer.alloc(0), ...request })), asked };
}

describe("routing", () => {
  it.each([
    ["its signature", { headers: signedFor("ecs") }, "ecs-runtime"],
    ["its signature before all else", { url: "/v1/x", headers: { ...ECS_TARGET, ...signedFor("logs") } }, "logs"],
    ["its target before its path", { url: "/v1/x", headers: ECS_TARGET }, "ecs-runtime"],
    ["its target", { headers: { "x-amz-target": "Logs_20140328.GetLogEvents" } }, "logs"],
    ["the prefix of a service's own routes", { url: "/_slipway/logs/x", headers: signedFor("ecs") }, "logs"],
    ["a neighbour's target", { headers: { "x-amz-target": "AmazonSSM.GetParameter" } }, "neighbours"],
    ["its path", { url: "/v1/submitjob", headers: { authorization: "Bearer x" } }, "batch"],
  ])("sends a request on by %s, and only once", async (_, request, service) => {
    expect(await ask(request)).toEqual({ ...DOWN, asked: [service] });
  });

  it("keeps another service's request from Batch, though the path is like Batch's", async () => {
    expect(await ask({ url: "/v1/apis", headers: signedFor("appsync") })).toMatchObject({ status: 400, asked: [] });
  });

  it("lets no service name break out of the XML that refuses it", async () => {
    await fc.assert(
      fc.asyncProperty(fc.stringMatching(/^[a-z][a-z<>&"]{0,10}$/), async (name) => {
        const headers = { ...signedFor(`x${name}`), "content-type": "application/x-www-form-urlencoded" };
        expect((await ask({ headers })).body).toMatch(/<Message>[^<>&]+<\/Message><\/Error><\/ErrorResponse>$/);
      }),
    );
  });
});

describe("health", () => {
  const ok = json({ status: "ok", redis: { available: true } });

  it.each([
    ["is starting", json({ status: "starting" }, 503), "starting", true],
    ["has lost Redis", json({ status: "unavailable", redis: { available: false } }, 503), "unavailable", false],
    ["is down", DOWN, "unavailable", true],
    ["is something else", { status: 200, headers: {}, body: "<html>" }, "unavailable", true],
  ])("is 503 when one service %s", async (_, logs, status, available) => {
    const response = await ask(
      { url: "/_slipway/health" },
      { batch: ok, "ecs-runtime": ok, logs, neighbours: ok, cloudformation: ok },
    );
    expect(response.status).toBe(503);
    expect(JSON.parse(response.body)).toEqual({
      status,
      redis: { available },
      services: { batch: "ok", "ecs-runtime": "ok", logs: status, neighbours: "ok", cloudformation: "ok" },
    });
  });
});

it("fails a scrape only when no service gives figures", async () => {
  const request = { url: "/_slipway/metrics" };
  expect(await ask(request, { logs: { status: 200, body: "a 1\n" } })).toMatchObject({ status: 200, body: "a 1\n" });
  expect(await ask(request)).toMatchObject(DOWN);
});

describe("reconcile", () => {
  const request = { method: "POST", url: "/_slipway/reconcile" };
  const found = (...subjects) => json({ findings: subjects.map((subject) => ({ kind: "k", subject, action: "a" })) });

  it("joins the findings, with tasks before jobs", async () => {
    const { body } = await ask(request, {
      batch: found("job"),
      "ecs-runtime": found("task"),
      logs: found(),
      neighbours: found(),
      cloudformation: found(),
    });
    expect(body).toBe(found("task", "job").body);
  });

  it("leaves jobs alone if tasks could not be reconciled", async () => {
    expect(await ask(request, { batch: found("job") })).toEqual({ ...DOWN, asked: ["ecs-runtime"] });
  });
});
