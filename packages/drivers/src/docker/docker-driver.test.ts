import { getEventListeners, once } from "node:events";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { ContainerError, ImageAbsentError, RuntimeUnavailableError } from "../index.ts";
import { aSpec, framesOf, textOf } from "../test-support/containers.ts";
import { aLogFrame, anInspection, startMockEngine } from "../test-support/mock-engine.ts";
import { DockerDriver } from "./docker-driver.ts";

const id = anInspection().Id;
const INSPECT = `GET /containers/${id}/json`;
const STAMP = "2024-05-01T10:00:00.000000001Z ";
const running = { Status: "running", Running: true, StartedAt: "2024-05-01T10:00:00Z" };
const exited = { Status: "exited", StartedAt: "2024-05-01T10:00:00Z", FinishedAt: "2024-05-01T11:00:00Z" };
const labels = (store, task) => ({ "slipway.store": store, ...(task && { "slipway.task": task }) });
const foreign = anInspection(running, { Config: { Labels: labels("other", "t1") } });
const found = (...changes) => [200, anInspection(...changes)];
const error = (status, message = "no") => [status, { message }];
const version = (Version, ApiVersion, rest) => [200, { Version, ApiVersion, ...rest }];
const podman = version("5.2.0", "1.41", { Components: [{ Name: "Podman Engine" }] });
const cutShort = (start) => (response) => response.write(start, () => response.destroy());
const never = new AbortController().signal;

let engine;
let driver;

beforeEach(async () => {
  engine = await startMockEngine();
  vi.stubEnv("DOCKER_HOST", engine.host);
  // The user's own credentials stay out of it.
  vi.stubEnv("DOCKER_CONFIG", "/nonexistent");
  driver = new DockerDriver({ storeId: "s1", dataDir: engine.folder, maxLogBytes: 4_000 });
});

afterEach(async () => {
  vi.useRealTimers();
  await engine.dispose();
});

describe("reaching the engine", () => {
  it("makes no call until asked, and shakes hands once", async () => {
    expect(engine.seen("GET /version")).toEqual([]);
    await Promise.all([driver.probe(), driver.probe()]);
    expect(await driver.probe()).toEqual({ description: "Docker 20.10.24 (API 1.41)" });
    expect(engine.seen("GET /version")).toHaveLength(1);
  });

  it.each([
    ["1.43", "1.12", "1.43"],
    ["1.52", "1.24", "1.44"],
    ["1.60", "1.50", "1.50"],
  ])("speaks to an engine of API %s (at least %s) in %s", async (newest, MinAPIVersion, agreed) => {
    engine.on("GET /version", version("x", newest, { MinAPIVersion }));
    await driver.probe();
    expect(engine.seen("GET /_ping")[0].version).toBe(agreed);
  });

  it("says when the engine is too old, or does not enforce memory limits", async () => {
    engine.on("GET /version", version("19.03.1", "1.40"), podman);
    engine.on("GET /info", [200, { MemoryLimit: false }]);
    await expect(driver.probe()).rejects.toThrow(/19.03.1 is too old/);
    expect((await driver.probe()).description).toBe("Podman 5.2.0 (API 1.41); memory limits are not enforced");
  });

  it("is unavailable in every call while the engine is down, and recovers", async () => {
    await driver.probe();
    await engine.down();
    const calls = [
      () => driver.probe(),
      () => driver.pull("a", never),
      () => driver.create(aSpec()),
      () => driver.start(id),
      () => driver.inspect(id),
      () => driver.signal(id, "kill"),
      () => framesOf(driver, id),
      () => driver.remove(id),
      () => driver.list(),
      () => driver.watch(() => undefined, never),
    ];
    for (const call of calls) await expect(call()).rejects.toThrow(RuntimeUnavailableError);
    await engine.up();
    expect(await driver.inspect(id)).toEqual({ status: "gone" });
  });

  it.each([
    ["a server error", error(500)],
    ["a refusal", error(403)],
    ["nonsense", [200, "<html>"]],
    ["half an answer", cutShort("{")],
  ])("never takes %s for a container that is gone", async (_, answer) => {
    engine.on(INSPECT, answer);
    await expect(driver.inspect(id)).rejects.toThrow(RuntimeUnavailableError);
  });

  it.each([
    ["before", () => undefined],
    ["within", (response) => response.write("{")],
  ])("gives up on an engine that hangs %s its answer", async (_, hang) => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const asked = new Promise((resolve) => engine.on(INSPECT, (response) => resolve(hang(response))));
    const outcome = expect(driver.inspect(id)).rejects.toThrow(/unavailable: no answer within/);
    await asked;
    await vi.runAllTimersAsync();
    await outcome;
  });

  it.each([
    ["a proxy's error for an engine that is down", error(500), error(500)],
    ["an upgraded engine's refusal of the old version", error(400), version("29.0.0", "1.52")],
  ])("does not blame the container for %s", async (_, answer, handshake) => {
    await driver.probe();
    engine.on("POST /containers/create", answer);
    engine.on("GET /version", handshake);
    await expect(driver.create(aSpec())).rejects.toThrow(RuntimeUnavailableError);
  });

  it("touches no container of another store", async () => {
    engine.on(INSPECT, [200, foreign]);
    await Promise.all([driver.start(id), driver.signal(id, "kill"), driver.remove(id), driver.remove("..")]);
    expect(await driver.inspect(id)).toEqual({ status: "gone" });
    expect(engine.changes()).toEqual([]);
  });
});

describe("create", () => {
  const CREATE = "POST /containers/create";
  const BY_NAME = "GET /containers/slipway-s1-app/json";
  const create = () => driver.create(aSpec({ name: "app", environment: { TOKEN: "secret" } }));

  it("names the container, and keeps its environment out of the URL", async () => {
    engine.on(CREATE, [201, { Id: id }]);
    expect(await create()).toBe(id);
    const [{ query, body }] = engine.seen(CREATE);
    expect(query).toEqual({ name: "slipway-s1-app" });
    expect(body).toMatchObject({ Env: ["TOKEN=secret"], HostConfig: { LogConfig: { Type: "local" } } });
  });

  it("falls back to the json-file log driver", async () => {
    engine.on("GET /info", [200, { Plugins: { Log: ["k8s-file", "journald"] } }]);
    engine.on(CREATE, [201, { Id: id }]);
    await create();
    expect(engine.seen(CREATE)[0].body.HostConfig.LogConfig.Type).toBe("json-file");
  });

  it.each([
    [404, ImageAbsentError],
    [400, ContainerError],
    [500, ContainerError],
  ])("passes on the engine's words for a %i", async (status, Expected) => {
    engine.on(CREATE, error(status, "because"));
    await expect(create()).rejects.toEqual(new Expected("because"));
  });

  it.each([409, 404])("gives the container that has the name, after a %i", async (status) => {
    engine.on(CREATE, error(status));
    engine.on(BY_NAME, found());
    expect(await create()).toBe(id);
  });

  it.each([
    ["appears", [error(409)], [error(404), error(404), found()]],
    ["never comes", [error(409), [201, { Id: id }]], [error(404)]],
  ])("waits out a name reserved for a container that %s", async (_, creates, lookUps) => {
    engine.on(CREATE, ...creates);
    engine.on(BY_NAME, ...lookUps);
    expect(await create()).toBe(id);
  });

  it("does not take over a stranger that has the name", async () => {
    engine.on(CREATE, error(409));
    engine.on(BY_NAME, [200, foreign]);
    await expect(create()).rejects.toThrow(ContainerError);
  });
});

describe("start", () => {
  const START = `POST /containers/${id}/start`;

  it.each([204, 304])("takes a %i for success", async (status) => {
    engine.on(INSPECT, found());
    engine.on(START, [status]);
    await driver.start(id);
    expect(engine.changes()).toEqual([START]);
  });

  it("never runs an exited container again", async () => {
    engine.on(INSPECT, found(exited));
    await driver.start(id);
    expect(engine.changes()).toEqual([]);
  });

  it.each([
    ["records", { Error: "why" }],
    ["does not record", {}],
  ])("leaves the container failed when the engine %s the failure", async (_, state) => {
    engine.on(INSPECT, found(), found(state));
    engine.on(START, error(404, "why"));
    await expect(driver.start(id)).rejects.toEqual(new ContainerError("why"));
    expect(await driver.inspect(id)).toEqual({ status: "failed", reason: "why" });
  });

  it("does nothing if the container goes meanwhile", async () => {
    engine.on(INSPECT, found(), error(404));
    await expect(driver.start(id)).resolves.toBeUndefined();
  });
});

describe("an exit near the engine's boot", () => {
  const justAfter = "2024-05-01T13:00:02.123456789+02:00";

  it.each([
    ["255 as the engine booted", "27.0.0", 255, justAfter, false, "lost"],
    ["0 as a faulty release booted", "24.0.2", 0, justAfter, false, "lost"],
    ["0 when the booting engine stopped it", "27.0.0", 0, justAfter, true, "lost"],
    ["7 shortly before a restart", "27.0.0", 7, justAfter, false, "exited"],
    ["255 long before a restart", "27.0.0", 255, "2024-05-01T12:00:00Z", false, "exited"],
    ["255 under this engine", "27.0.0", 255, "2024-05-01T09:00:00Z", true, "exited"],
  ])("%s", async (_, release, ExitCode, Created, died, status) => {
    engine.on("GET /version", version(release, "1.43"));
    engine.on(INSPECT, found({ ...exited, ExitCode }));
    engine.on("GET /networks/bridge", [200, { Created }]);
    engine.on("GET /events", died ? [200, { Action: "die" }] : [200]);
    expect(await driver.inspect(id)).toMatchObject({ status });
  });

  it("is not doubted under Podman, whose service comes and goes", async () => {
    engine.on("GET /version", podman);
    engine.on(INSPECT, found({ ...exited, ExitCode: 255 }));
    engine.on("GET /networks/bridge", [200, { Created: justAfter }]);
    expect(await driver.inspect(id)).toMatchObject({ status: "exited", exitCode: 255 });
  });
});

describe("signal", () => {
  const KILL = `POST /containers/${id}/kill`;

  it.each([
    ["stop", undefined, "SIGTERM"],
    ["stop", "SIGQUIT", "SIGQUIT"],
    ["kill", "SIGQUIT", "SIGKILL"],
  ])("%s, with the image's signal %s, sends %s", async (kind, StopSignal, signal) => {
    engine.on(INSPECT, found(running, { Config: { Labels: labels("s1", "t1"), StopSignal } }));
    engine.on(KILL, [204]);
    await driver.signal(id, kind);
    expect(engine.seen(KILL)[0].query).toEqual({ signal });
  });

  it("minds a refusal only if the container still runs", async () => {
    engine.on(KILL, error(409));
    engine.on(INSPECT, found(running), found(running), found(running), found(exited));
    await expect(driver.signal(id, "kill")).rejects.toThrow(RuntimeUnavailableError);
    await expect(driver.signal(id, "kill")).resolves.toBeUndefined();
  });
});

describe("remove", () => {
  const REMOVE = `DELETE /containers/${id}`;

  it("forces it, with anonymous volumes, and waits for a removal that is under way", async () => {
    engine.on(INSPECT, found(running));
    engine.on(REMOVE, error(409), error(404));
    await driver.remove(id);
    expect(engine.seen(REMOVE).map(({ query }) => query)).toEqual(Array(2).fill({ force: "true", v: "true" }));
  });

  it("releases a task's volumes and the networks that nothing needs, and no others", async () => {
    const named = (Name, ...owner) => ({ Name, Labels: labels(...owner) });
    const Volumes = [named("task", "s1", "t1"), named("next", "s1", "t2"), named("shared", "s1")];
    engine.on("GET /volumes", [200, { Volumes: [...Volumes, named("foreign", "other", "t1")] }]);
    engine.on("GET /networks", [200, [named("needed", "s1"), named("idle", "s1"), named("foreign", "other")]]);
    engine.on("GET /containers/json", [200, []], [200, [{ Id: "b" }]], [200, []]);
    await driver.release("t1");
    expect(engine.changes()).toEqual(["DELETE /volumes/task", "DELETE /networks/idle"]);
  });
});

describe("pull", () => {
  const PULL = "POST /images/create";

  it.each([
    ["busybox", { tag: "latest" }],
    ["localhost:5000/app", { tag: "latest" }],
    ["localhost:5000/app:1", {}],
    [`app@sha256:${id}`, {}],
  ])("asks for one image of %s", async (image, tag) => {
    engine.on(PULL, [200, { status: "Done" }]);
    await driver.pull(image, never);
    expect(engine.seen(PULL)[0].query).toEqual({ fromImage: image, ...tag });
  });

  it.each([
    ["status", error(404, "why")],
    ["server error", error(500, "why")],
    ["progress line", (response) => response.end('{"status":"Pulling"}\r\n{"errorDetail":{"message":"why"}}\r\n')],
    ["split last line", (response) => response.write('{"err', () => response.end('or":"why"}'))],
  ])("reports a failure that comes as a %s", async (_, answer) => {
    engine.on(PULL, answer);
    await expect(driver.pull("a", never)).rejects.toEqual(new ContainerError("why"));
  });

  it.each([
    [undefined, [undefined, "linux/amd64"]],
    ["arm64", ["linux/arm64"]],
  ])("on arm64, for the architecture %s of an image that lacks arm64, asks for %j", async (architecture, platforms) => {
    engine.on("GET /version", version("28.5.2", "1.51", { Arch: "arm64" }));
    engine.on(PULL, error(404, "no matching manifest for linux/arm64/v8 in the manifest list entries"));
    await expect(driver.pull("a", never, { architecture })).rejects.toThrow(ContainerError);
    expect(engine.seen(PULL).map(({ query }) => query.platform)).toEqual(platforms);
  });

  it.each([
    ["toomanyrequests: You have reached your pull rate limit", "RegistryBusyError"],
    ["received unexpected HTTP status: 503 Service Unavailable", "RegistryBusyError"],
    ["manifest for app:503 not found: manifest unknown", "ContainerError"],
  ])("takes %j for a %s", async (message, name) => {
    engine.on(PULL, error(500, message));
    await expect(driver.pull("a", never)).rejects.toMatchObject({ name });
  });

  it("adds up the layers' downloads", async () => {
    const news = (id, status, current, total) => JSON.stringify({ id, status, progressDetail: { current, total } });
    const lines = [news("a", "Downloading", 1, 10), news("b", "Downloading", 2, 20), news("a", "Download complete")];
    engine.on(PULL, (response) => response.end([...lines, news("a", "Extracting", 3, 10)].join("\r\n")));
    const seen = [];
    await driver.pull("a", never, {
      onProgress: ({ currentBytes, totalBytes }) => seen.push(`${currentBytes}/${totalBytes}`),
    });
    expect(seen).toEqual(["1/10", "3/30", "12/30", "12/30"]);
  });

  it("does not take a broken stream for success", async () => {
    engine.on(PULL, cutShort('{"status":"Pulling"}\n'));
    await expect(driver.pull("a", never)).rejects.toThrow(RuntimeUnavailableError);
    await expect.poll(() => getEventListeners(never, "abort")).toEqual([]);
  });

  it("hangs up when aborted, which ends the engine's pull", async () => {
    const pulling = new AbortController();
    const asked = new Promise((resolve) =>
      engine.on(PULL, (response) => response.write("{}\n", () => resolve(response))),
    );
    const outcome = expect(driver.pull("a", pulling.signal)).rejects.toThrow("enough");
    const hungUp = once(await asked, "close");
    pulling.abort(new Error("enough"));
    await Promise.all([outcome, hungUp]);
  });
});

describe("output", () => {
  const LOGS = `GET /containers/${id}/logs`;
  const line = aLogFrame(1, STAMP, "a\n");
  beforeEach(() => void engine.on(INSPECT, found(running)));

  it("asks for ever more of the last frames, and then for all from just before the given time", async () => {
    engine.on(INSPECT, found({ ...running, StartedAt: "2020-01-01T00:00:00Z" }));
    engine.on(LOGS, (response) => response.end(line));
    expect(textOf(await framesOf(driver, id, { sinceNs: 1_600_000_000_000_001_005n }))).toBe("a\n");
    const both = { stdout: "true", stderr: "true", timestamps: "true" };
    expect(engine.seen(LOGS).map(({ query }) => query)).toEqual([
      ...["32", "256", "2048", "16384"].map((tail) => ({ ...both, tail })),
      { ...both, since: "1600000000.000000005" },
    ]);
  });

  it("asks no further once the last frames reach back past the given time", async () => {
    engine.on(LOGS, (response) => response.end(line));
    await framesOf(driver, id, { sinceNs: 1_800_000_000_000_000_000n });
    expect(engine.seen(LOGS).map(({ query }) => query.tail)).toEqual(["32"]);
  });

  it("leaves the frames that Podman may still be writing to a later read", async () => {
    engine.on("GET /version", [200, { Version: "5.4.2", ApiVersion: "1.41", Components: [{ Name: "Podman Engine" }] }]);
    const log = Buffer.concat([aLogFrame(1, "2024-05-01T10:00:00Z a\n"), aLogFrame(1, "2024-05-01T10:00:05Z half\n")]);
    const date = "Wed, 01 May 2024 10:00:05 GMT";
    engine.on(`GET /libpod/containers/${id}/logs`, (response) => response.writeHead(200, { date }).end(log));
    expect(textOf(await framesOf(driver, id))).toBe("a\n");
    engine.on(INSPECT, found({ Status: "exited" }));
    expect(textOf(await framesOf(driver, id))).toBe("a\nhalf\n");
  });

  it.each([404, 409])("is empty after a %i", async (status) => {
    engine.on(LOGS, error(status));
    expect(await framesOf(driver, id)).toEqual([]);
  });

  it.each([
    ["broken", cutShort(line), RuntimeUnavailableError],
    ["ended within a frame", (response) => response.end(line.subarray(0, 12)), RuntimeUnavailableError],
    ["unreadable to the engine", (response) => response.end(aLogFrame(3, "bad record")), ContainerError],
  ])("is not taken for complete when it is %s", async (_, answer, Expected) => {
    engine.on(LOGS, answer);
    await expect(framesOf(driver, id)).rejects.toThrow(Expected);
  });

  it("gives up on a plain read that stalls", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    engine.on(LOGS, (response) => response.write(line));
    const batches = driver.readOutput(id, { signal: never });
    await batches.next();
    const outcome = expect(batches.next()).rejects.toThrow(/stalled/);
    await vi.runAllTimersAsync();
    await outcome;
  });

  it.each(["aborts", "leaves"])("hangs up quietly when a reader %s", async (how) => {
    const reading = new AbortController();
    const hungUp = new Promise((resolve) => engine.on(LOGS, (response) => response.on("close", resolve).write(line)));
    for await (const frames of driver.readOutput(id, { signal: reading.signal })) {
      expect(textOf(frames)).toBe("a\n");
      if (how === "leaves") break;
      setTimeout(() => reading.abort());
    }
    await hungUp;
  });

  it("follows the log only until its next byte", async () => {
    const hungUp = new Promise((resolve) => engine.on(LOGS, (response) => response.on("close", resolve).write("x")));
    await driver.awaitOutput(id, { afterNs: 1_000_000_000n, signal: never });
    expect(engine.seen(LOGS)[0].query).toMatchObject({ follow: "true", tail: "1", since: "1.000001000" });
    await hungUp;
  });

  it("holds the engine back while the caller is busy, and gives bounded batches", async () => {
    const wide = aLogFrame(1, STAMP, `${"x".repeat(999)}\n`);
    let sent = 0;
    engine.on(LOGS, async (response) => {
      for (; sent < 20_000; sent++) if (!response.write(wide)) await once(response, "drain");
      response.end();
    });
    let received = 0;
    for await (const frames of driver.readOutput(id, { signal: never })) {
      received += frames.length;
      await new Promise((resolve) => setTimeout(resolve, 5));
      expect(frames.length).toBeLessThan(1_000);
      expect(sent - received).toBeLessThan(5_000);
    }
    expect(received).toBe(20_000);
  });
});

describe("list and watch", () => {
  it("lists the store's containers, stopped ones too", async () => {
    const containers = ["running", "exited"].map((State) => ({ Id: State, State, Labels: labels("s1", "t1") }));
    engine.on("GET /containers/json", [200, containers]);
    expect(await driver.list()).toEqual([
      { id: "running", taskId: "t1", running: true },
      { id: "exited", taskId: "t1", running: false },
    ]);
    expect(engine.seen("GET /containers/json")[0].query).toEqual({
      all: "true",
      filters: '{"label":["slipway.store=s1"]}',
    });
  });

  it.each(["the signal", "the engine"])("reports the store's events until %s ends it", async (ender) => {
    const event = (store, task) => `${JSON.stringify({ Action: "die", Actor: { Attributes: labels(store, task) } })}\n`;
    engine.on("GET /events", (response) => response.write(event("other", "t0") + event("s1", "t1")));
    const changed = [];
    const subscription = new AbortController();
    onTestFinished(() => subscription.abort());
    const { ended } = await driver.watch((taskId) => changed.push(taskId), subscription.signal);
    await expect.poll(() => changed).toEqual(["t1"]);
    await (ender === "the signal" ? subscription.abort() : engine.down());
    await expect(ended).resolves.toBeUndefined();
  });
});
