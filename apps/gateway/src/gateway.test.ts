import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { signedFor, startGateway } from "./test-support/start-gateway.ts";

const json = (body, status = 200) => ({ status, body: JSON.stringify(body) });
const ECS_TARGET = { "x-amz-target": "AmazonEC2ContainerServiceV20141113.ListClusters" };
const LOGS_TARGET = { "x-amz-target": "Logs_20140328.GetLogEvents" };
const DOWN = { status: 503, body: expect.stringContaining("service is not answering at http") };

/** Sends one request to a gateway whose apps give `answers`. `asked` names those that it called. */
async function ask(request, answers) {
  const { send, asked } = await startGateway({}, answers);
  return { ...(await send({ method: "POST", headers: {}, ...request })), asked: asked.map(({ app }) => app) };
}

describe("routing", () => {
  it.each([
    ["its signature", { headers: { ...signedFor("ecs"), ...ECS_TARGET } }, "ecs"],
    [
      "its signature before its path",
      { path: "/v1/listjobs", headers: { ...LOGS_TARGET, ...signedFor("logs") } },
      "logs",
    ],
    ["its target before its path", { path: "/v1/listjobs", headers: ECS_TARGET }, "ecs"],
    ["its target", { headers: LOGS_TARGET }, "logs"],
    ["the prefix of a service's own routes", { path: "/_slipway/logs/x", headers: signedFor("ecs") }, "logs"],
    ["its path", { path: "/v1/submitjob", headers: { authorization: "Bearer x" } }, "batch"],
  ])("sends a request on by %s, and only once", async (_, request, app) => {
    expect(await ask(request)).toMatchObject({ ...DOWN, asked: [app] });
  });

  it("goes by the signature when the target is another service's", async () => {
    expect(await ask({ headers: { ...ECS_TARGET, ...signedFor("logs") } })).toMatchObject({ status: 400, asked: [] });
  });

  it("keeps another service's request from Batch, though the path is like Batch's", async () => {
    expect(await ask({ path: "/v1/apis", headers: signedFor("appsync") })).toMatchObject({ status: 400, asked: [] });
  });

  it("passes on the body, and the host as a forwarded one, but no origin", async () => {
    const { send, asked } = await startGateway({ allowHost: ["allowed.test"] }, { batch: json({ é: 1 }, 409) });
    const headers = { host: "allowed.test", origin: "https://allowed.test" };
    expect(await send({ method: "POST", path: "/v1/tags/a%2Fb?c=d", headers }, "ü")).toMatchObject(json({ é: 1 }, 409));
    expect(asked).toMatchObject([{ url: "/v1/tags/a%2Fb?c=d", body: "ü" }]);
    const { "x-forwarded-host": forwarded, ...others } = asked[0].headers;
    expect([forwarded, JSON.stringify(others)]).toEqual(["allowed.test", expect.not.stringContaining("allowed.test")]);
  });

  it("lets no service name break out of the XML that refuses it", async () => {
    const { send } = await startGateway();
    await fc.assert(
      fc.asyncProperty(fc.stringMatching(/^[a-z][a-z<>&"]{0,10}$/), async (name) => {
        const headers = { ...signedFor(`x${name}`), "content-type": "application/x-www-form-urlencoded" };
        expect((await send({ headers })).body).toMatch(/<Message>[^<>&]+<\/Message><\/Error><RequestId>/);
      }),
    );
  });
});

it("strikes a client's call to an app in another process, and no call of Slipway's own", async () => {
  const { send, asked } = await startGateway({}, { sts: { status: 200, body: "carried out" } });
  await send({ method: "POST", path: "/_slipway/faults" }, '{"kind":"throttle","match":"sts:GetCallerIdentity"}');
  const call = (headers) =>
    send({ method: "POST", headers: { ...signedFor("sts"), ...headers } }, "Action=GetCallerIdentity");
  expect(await call({ "x-slipway-caller": "batch" })).toMatchObject({ body: "carried out" });
  expect(await call({})).toMatchObject({ status: 400, body: expect.stringContaining("<Code>Throttling</Code>") });
  expect(await call({})).toMatchObject({ body: "carried out" });
  expect(asked).toHaveLength(2);
});

describe("health", () => {
  const ok = json({ status: "ok", redis: { available: true } });

  it.each([
    ["is starting", json({ status: "starting" }, 503), "starting", true],
    ["has lost Redis", json({ status: "unavailable", redis: { available: false } }, 503), "unavailable", false],
    ["is down", undefined, "unavailable", true],
    ["is something else", { status: 200, body: "<html>" }, "unavailable", true],
  ])("is 503 when one app %s", async (_, logs, status, available) => {
    const response = await ask({ method: "GET", path: "/_slipway/health" }, { batch: ok, ecs: ok, logs, sts: ok });
    expect(response.status).toBe(503);
    expect(JSON.parse(response.body)).toEqual({
      status,
      redis: { available },
      services: { batch: "ok", ecs: "ok", logs: status, sts: "ok" },
    });
  });
});

it("fails a scrape only when no app gives figures", async () => {
  const request = { method: "GET", path: "/_slipway/metrics" };
  expect(await ask(request, { logs: { status: 200, body: "a 1\n" } })).toMatchObject({ status: 200, body: "a 1\n" });
  expect(await ask(request)).toMatchObject(DOWN);
});

describe("reconcile", () => {
  const request = { path: "/_slipway/reconcile" };
  const found = (...subjects) => json({ findings: subjects.map((subject) => ({ kind: "k", subject, action: "a" })) });

  it("joins the findings, with tasks before jobs", async () => {
    const { body } = await ask(request, { batch: found("job"), ecs: found("task"), logs: found(), sts: found() });
    expect(body).toBe(found("task", "job").body);
  });

  it("leaves jobs alone if tasks could not be reconciled", async () => {
    expect(await ask(request, { batch: found("job") })).toMatchObject({ ...DOWN, asked: ["ecs"] });
  });

  it("only looks on a GET", async () => {
    const { send, asked } = await startGateway();
    for (const method of ["GET", "POST"]) await send({ ...request, method });
    expect(asked.map(({ method }) => method)).toEqual(["GET", "POST"]);
  });
});

it("resets without an app that is down, unless that is the one that erases the store", async () => {
  const request = { path: "/_slipway/reset" };
  const erased = json({ cleared: 0, containers: 2 });
  expect(await ask(request, { ecs: erased })).toMatchObject(erased);
  expect(await ask(request, { batch: json({}) })).toMatchObject(DOWN);
});
