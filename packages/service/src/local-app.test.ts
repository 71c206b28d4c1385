import { AwsError, authorizationFor, batchService, callingAs, createClient, ecsService } from "@slipway/aws-protocol";
import { ContentionError, StoreUnavailableError, UnreadableRecordError } from "@slipway/store";
import { describe, expect, it, vi } from "vitest";
import { endpointFor, localAppOf } from "./test-support/serve.ts";

const scope = { account: "111122223333", region: "eu-west-1" };

describe("a failure in the API", () => {
  async function failWith(error) {
    const log = { failure: vi.fn(), debug() {} };
    const endpoint = endpointFor(batchService, { listJobs: () => Promise.reject(error) }, { log });
    return { log, response: await endpoint({ method: "POST", url: "/v1/listjobs" }) };
  }

  it.each([
    [new StoreUnavailableError("Away."), 503, "ServiceUnavailableException"],
    [new ContentionError("Busy."), 503, "ServiceUnavailableException"],
    [new UnreadableRecordError("job:1"), 500, "ServerException"],
  ])("is explained to the caller when it is %s", async (error, status, __type) => {
    const { response, log } = await failWith(error);
    expect(response).toMatchObject({ status, body: JSON.stringify({ __type, message: error.message }) });
    expect(log.failure).not.toHaveBeenCalled();
  });

  it.each([new TypeError("private detail"), Object.assign(new Error("private detail"), { statusCode: 404 })])(
    "goes to the log, and not to the caller, when nobody expected it",
    async (error) => {
      const { response, log } = await failWith(error);
      expect(response).toMatchObject({ status: 500, body: expect.not.stringContaining("private") });
      expect(log.failure).toHaveBeenCalledWith(error);
    },
  );
});

describe("the authorize hook", () => {
  it("sees who calls, the action and the resources, for a client and for a service", async () => {
    const seen = [];
    const authorize = ({ caller, action, resources }) =>
      void seen.push([caller.scope, caller.principal, action, resources()]);
    const endpoint = endpointFor(
      ecsService,
      { stopTask: async () => ({}), listClusters: async () => ({}) },
      { authorize },
    );
    await createClient(ecsService, endpoint)(scope, "ListClusters", {});
    await createClient(ecsService, callingAs("batch", endpoint))(scope, "StopTask", { cluster: "c", task: "t" });
    const arn = (resource) => `arn:aws:ecs:eu-west-1:111122223333:${resource}`;
    expect(seen).toEqual([
      [scope, { kind: "client", accessKey: scope.account }, "ecs:ListClusters", ["*"]],
      [scope, { kind: "slipway", name: "batch" }, "ecs:StopTask", [arn("cluster/c"), arn("task/c/t")]],
    ]);
  });

  it("keeps a call that it denies from its handler", async () => {
    const listJobs = vi.fn();
    const authorize = () => Promise.reject(new AwsError("AccessDeniedException", "No.", { status: 403 }));
    const headers = { authorization: authorizationFor(scope, "batch") };
    const response = await endpointFor(
      batchService,
      { listJobs },
      { authorize },
    )({ method: "POST", url: "/v1/listjobs", headers });
    expect(response).toMatchObject({ status: 403, headers: { "x-amzn-errortype": "AccessDeniedException" } });
    expect(listJobs).not.toHaveBeenCalled();
  });
});

it.each([
  [{}, "ok"],
  [{ isReady: () => false }, "starting"],
  [{ redisHealth: async () => ({ available: false }) }, "unavailable"],
])("gives health in the state %o", async (host, status) => {
  expect(await localAppOf(() => ({}), host).app.health()).toMatchObject({ status });
});

it("refuses to reconcile until it is ready", async () => {
  const reconcile = vi.fn(async () => []);
  const { app } = localAppOf(() => ({ reconcile }), { isReady: () => false });
  await app.prepare();
  await expect(app.reconcile(false)).rejects.toMatchObject({ status: 503 });
  expect(reconcile).not.toHaveBeenCalled();
});

it("loads a service once for calls that come together, and again after a start that failed", async () => {
  const steps = [];
  const start = async () => {
    if (steps.push("start") === 1) throw new StoreUnavailableError("Away.");
  };
  const { app, module } = localAppOf(() => ({ start, stop: async () => void steps.push("stop") }));
  await expect(app.open(module, batchService)).rejects.toThrow("Away.");
  await Promise.all([app.open(module, batchService), app.open(module, batchService)]);
  await app.stop();
  expect(steps).toEqual(["start", "stop", "start", "stop"]);
});

it("renders samples afresh on each scrape, under the app's prefix and with labels escaped", async () => {
  const values = [{ labels: { queue: 'a"\n' }, value: 2 }];
  const { app } = localAppOf(() => ({
    samples: async () => ["looks_total", "depth"].map((name) => ({ name, help: "Help.", values })),
  }));
  await app.prepare();
  await app.metrics();
  expect((await app.metrics()).split("\n")).toEqual(
    expect.arrayContaining([
      "# TYPE slipway_ecs_runtime_looks_total counter",
      "# TYPE slipway_ecs_runtime_depth gauge",
      String.raw`slipway_ecs_runtime_looks_total{queue="a\"\n"} 2`,
    ]),
  );
});
