import { appendFile, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { RuntimeUnavailableError } from "../index.ts";
import { anInspection, startMockEngine } from "../test-support/mock-engine.ts";
import { DockerDriver } from "./docker-driver.ts";

const { Id: id, Config } = anInspection();
const exited = { Status: "exited", StartedAt: "1970-01-01T00:00:10Z", FinishedAt: "1970-01-01T00:00:20Z" };
const event = (Action, seconds, signal) =>
  JSON.stringify({ Action, timeNano: seconds * 1e9, Actor: { ID: id, Attributes: { ...Config.Labels, signal } } });
const kill = (signal, seconds = 15) => event("kill", seconds, `${signal}`);
const die = event("die", 20.1);
const lines = (events) => (response) => response.end(events.join("\n"));

let engine;
const open = () => new DockerDriver({ storeId: "s1", dataDir: engine.folder, maxLogBytes: 4_000 });
const isDoubted = async (driver) => (await driver.inspect(id)).mayBeCutShort === true;
const journalFolder = () => join(engine.folder, "container-events", "s1");

function hasExited(state = {}, config = {}) {
  engine.on(`GET /containers/${id}/json`, [
    200,
    anInspection({ ...exited, ...state }, { Config: { ...Config, ...config } }),
  ]);
}

/** A driver that has heard these events, which the engine has since forgotten. */
async function hearing(...events) {
  const driver = await open();
  const subscription = new AbortController();
  engine.on("GET /events", lines(events), [200]);
  await (await driver.watch(() => undefined, subscription.signal)).ended;
  subscription.abort();
  return driver;
}

beforeEach(async () => {
  engine = await startMockEngine();
  vi.stubEnv("DOCKER_HOST", engine.host);
  engine.on("GET /containers/json", [200, [{ Id: id, State: "exited", Labels: Config.Labels }]]);
  hasExited();
});

afterEach(() => engine.dispose());

describe("an exit 0 on Docker", () => {
  it.each([
    ["with no signal", [die], undefined, false],
    ["after HUP, USR1, STOP, CONT and WINCH", [...[1, 10, 19, 18, 28].map((n) => kill(n)), die], undefined, false],
    ["after a signal to its earlier run", [kill(15, 5), event("die", 6), die], undefined, false],
    ["after TERM", [kill(15), die], undefined, true],
    ["after INT", [kill(2), die], undefined, true],
    ["after its image's stop signal", [kill(28), die], "SIGWINCH", true],
    ["after that signal, given as a number", [kill(10), die], "10", true],
    ["by a stop whose signal is forgotten", [die, event("stop", 20.2)], undefined, true],
    ["of which no event is left", [], undefined, true],
    ["when only its earlier run's is known", [event("die", 6)], undefined, true],
  ])("%s", async (_, events, StopSignal, expected) => {
    hasExited({}, { StopSignal });
    engine.on("GET /events", lines(events));
    expect(await isDoubted(await open()), "from the engine's memory").toBe(expected);
    expect(await isDoubted(await hearing(...events)), "as heard").toBe(expected);
    expect(await isDoubted(await open()), "after a restart").toBe(expected);
  });

  it("is doubted when one process heard the signal and the next the exit", async () => {
    await hearing(kill(15));
    await appendFile(join(journalFolder(), id), '\n[{"action":"to');
    expect(await isDoubted(await hearing(die))).toBe(true);
  });

  it("is believed by the process that heard it, even if the journal is lost", async () => {
    const driver = await hearing(die);
    await rm(journalFolder(), { recursive: true });
    expect([await isDoubted(driver), await isDoubted(await open())]).toEqual([false, true]);
  });

  it("is not judged while the engine cannot be asked", async () => {
    engine.on("GET /events", [500]);
    await expect((await open()).inspect(id)).rejects.toThrow(RuntimeUnavailableError);
  });

  it("leaves the journal with its container, whether or not that is heard", async () => {
    await hearing(die, event("destroy", 30));
    expect(await readdir(journalFolder())).not.toContain(id);
    await hearing(die);
    expect(await readdir(journalFolder())).toContain(id);
    engine.on("GET /containers/json", [200, []]);
    await hearing();
    expect(await readdir(journalFolder())).not.toContain(id);
  });
});

it("needs no event to believe a failure", async () => {
  hasExited({ ExitCode: 7 });
  expect(await isDoubted(await open())).toBe(false);
});

it.each([
  ["by itself", {}, [], false],
  ["on a stop", { StoppedByUser: true }, [], true],
  ["unheard, before a reboot", {}, ['{"Action":"refresh"}'], true],
])("judges an exit 0 on Podman %s", async (_, State, events, expected) => {
  engine.on("GET /version", [200, { Version: "5.4.0", ApiVersion: "1.41", Components: [{ Name: "Podman Engine" }] }]);
  engine.on(`GET /libpod/containers/${id}/json`, [200, { State }]);
  engine.on("GET /events", lines(events));
  expect(await isDoubted(await open())).toBe(expected);
});
