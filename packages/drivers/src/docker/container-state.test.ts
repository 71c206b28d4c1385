import { expect, it } from "vitest";
import { anInspection, NEVER } from "../test-support/mock-engine.ts";
import { Inspection, toContainerState } from "./container-state.ts";

const StartedAt = "1970-01-01T00:00:01.000999999Z";
const ended = { Status: "exited", StartedAt, FinishedAt: "1970-01-01T00:00:02Z" };
const running = { status: "running", startedAtMs: 1_000, ports: [] };
const exited = { status: "exited", startedAtMs: 1_000, finishedAtMs: 2_000, exitCode: 0, outOfMemory: false };
const lost = { status: "lost", startedAtMs: 1_000 };
const stateOf = (...changes) => toContainerState(Inspection.parse(anInspection(...changes)));

it.each([
  ["new", {}, { status: "created" }],
  ["unstartable", { ExitCode: 127, Error: "not found" }, { status: "failed", reason: "not found" }],
  ["dead and unstarted", { Status: "dead" }, { status: "failed", reason: "the container is dead and never started" }],
  ["running", { Status: "running", Running: true, StartedAt }, running],
  ["paused", { Status: "paused", StartedAt }, running],
  ["finished", { ...ended, ExitCode: 7 }, { ...exited, exitCode: 7 }],
  ["half removed", { ...ended, Status: "removing" }, exited],
  ["too big", { ...ended, ExitCode: 137, OOMKilled: true }, { ...exited, exitCode: 137, outOfMemory: true }],
  ["very short", { ...ended, FinishedAt: "1970-01-01T00:00:00.9Z" }, { ...exited, finishedAtMs: 1_000 }],
  ["dead", { ...ended, Status: "dead" }, lost],
  ["endless", { ...ended, FinishedAt: NEVER }, lost],
  ["missed", { ...ended, ExitCode: -1 }, lost],
  ["reset", { ...ended, Status: "created" }, lost],
])("maps a container that is %s", (_, state, expected) => {
  expect(stateOf(state)).toEqual(expected);
});

it("reports published ports, and not those that the image only exposes", () => {
  const Ports = { "53/udp": [{ HostIp: "127.0.0.1", HostPort: "32768" }], "80/tcp": null };
  expect(stateOf({ Running: true, StartedAt }, { NetworkSettings: { Ports } }).ports).toEqual([
    { containerPort: 53, hostPort: 32_768, protocol: "udp" },
  ]);
});

it("reports a container's own ports on the host's network", () => {
  const onHost = { HostConfig: { NetworkMode: "host" }, Config: { Labels: { "slipway.ports": "80/tcp,53/udp" } } };
  expect(toContainerState(Inspection.parse(anInspection({ Running: true }, onHost))).ports).toEqual([
    { containerPort: 80, hostPort: 80, protocol: "tcp" },
    { containerPort: 53, hostPort: 53, protocol: "udp" },
  ]);
});
