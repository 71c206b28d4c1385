import { ContentionError, StoreUnavailableError, UnreadableRecordError } from "@slipway/store";
import { describe, expect, it, vi } from "vitest";
import { appEndpoint, HEALTH_PATH, METRICS_PATH, RECONCILE_PATH } from "./index.ts";

function host(app, { ready = true, redis = true } = {}) {
  const log = { failure: vi.fn() };
  const endpoint = appEndpoint(
    { name: "ecs-runtime", ...app },
    { log, isReady: () => ready, redisHealth: async () => ({ available: redis }) },
  );
  return { log, call: (method, url) => endpoint({ method, url, headers: {}, body: Buffer.alloc(0) }) };
}

describe("a failure in the API", () => {
  it.each([
    [new StoreUnavailableError("Away."), 503, "ServiceUnavailableException"],
    [new ContentionError("Busy."), 503, "ServiceUnavailableException"],
    [new UnreadableRecordError("job:1"), 500, "ServerException"],
  ])("is explained to the caller when it is %s", async (error, status, __type) => {
    const { call, log } = host({ api: () => Promise.reject(error) });
    expect(await call("POST", "/")).toMatchObject({ status, body: JSON.stringify({ __type, message: error.message }) });
    expect(log.failure).not.toHaveBeenCalled();
  });

  it("goes to the log, and not to the caller, when it is a fault", async () => {
    const error = new TypeError("private detail");
    const { call, log } = host({ api: () => Promise.reject(error) });
    expect(await call("POST", "/")).toMatchObject({ status: 500, body: expect.not.stringContaining("private") });
    expect(log.failure).toHaveBeenCalledWith(error);
  });
});

it.each([
  [{}, 200, "ok"],
  [{ ready: false }, 503, "starting"],
  [{ redis: false }, 503, "unavailable"],
])("gives health in the state %o", async (state, code, status) => {
  const response = await host({}, state).call("GET", `${HEALTH_PATH}?probe=1`);
  expect([response.status, JSON.parse(response.body).status]).toEqual([code, status]);
});

it("only looks on a GET of reconcile, and refuses until the app is ready", async () => {
  const reconcile = vi.fn(async () => []);
  for (const method of ["GET", "POST"]) await host({ reconcile }).call(method, RECONCILE_PATH);
  expect(await host({ reconcile }, { ready: false }).call("POST", RECONCILE_PATH)).toMatchObject({ status: 503 });
  expect(reconcile.mock.calls).toEqual([[true], [false]]);
});

it("renders samples afresh on each scrape, under the app's prefix and with labels escaped", async () => {
  const values = [{ labels: { queue: 'a"\n' }, value: 2 }];
  const { call } = host({
    samples: async () => ["looks_total", "depth"].map((name) => ({ name, help: "Help.", values })),
  });
  await call("GET", METRICS_PATH);
  expect((await call("GET", METRICS_PATH)).body.split("\n")).toEqual(
    expect.arrayContaining([
      "# TYPE slipway_ecs_runtime_looks_total counter",
      "# TYPE slipway_ecs_runtime_depth gauge",
      String.raw`slipway_ecs_runtime_looks_total{queue="a\"\n"} 2`,
    ]),
  );
});
