import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { anInspection, startMockEngine } from "../test-support/mock-engine.ts";
import { Engine } from "./engine.ts";
import { findWhereabouts } from "./whereabouts.ts";

const ID = "a".repeat(64);
const IN_CONTAINER = `9 8 8:1 /var/lib/docker/containers/${ID}/hostname /etc/hostname rw - ext4 /dev/sda1 rw\n`;
const network = (...Config) => ({ IPAM: { Config } });
const BRIDGE = { "/networks/bridge": network({ Gateway: "172.17.0.1" }) };
const ownContainer = (Networks) => ({
  [`/containers/${ID}/json`]: anInspection({}, { NetworkSettings: { Networks } }),
});
const onHost = (address) => ({ kind: "engine-host", address });

it.each([
  ["on the bridge's gateway", BRIDGE, {}, onHost("172.17.0.1")],
  [
    "on the first IPv4 address if the engine names no gateway",
    { "/networks/bridge": network({ Subnet: "fd00::/64" }, { Subnet: "172.18.0.0/16" }) },
    {},
    onHost("172.18.0.1"),
  ],
  [
    "on the task network's gateway",
    { ...BRIDGE, "/networks/tasks": network({ Gateway: "10.1.0.1" }) },
    { taskNetwork: "tasks" },
    onHost("10.1.0.1"),
  ],
  ["behind Docker Desktop", { ...BRIDGE, "/info": { OperatingSystem: "Docker Desktop" } }, {}, { kind: "desktop" }],
  [
    "outside a rootless engine's networks",
    { ...BRIDGE, "/info": { SecurityOptions: ["name=seccomp,profile=builtin", "name=rootless"] } },
    {},
    { kind: "rootless" },
  ],
  [
    "in a container on the tasks' network",
    ownContainer({ store: { IPAddress: "10.2.0.2" }, tasks: { IPAddress: "10.1.0.2" } }),
    { mounts: IN_CONTAINER, taskNetwork: "tasks" },
    { kind: "container", address: "10.1.0.2", isOnTaskNetwork: true },
  ],
  [
    "in a container on another network",
    ownContainer({ store: { IPAddress: "10.2.0.2" } }),
    { mounts: IN_CONTAINER },
    { kind: "container", address: "10.2.0.2", isOnTaskNetwork: false },
  ],
  [
    "on the host when its container has the host's network",
    { ...BRIDGE, ...ownContainer({ host: { IPAddress: "" } }) },
    { mounts: IN_CONTAINER },
    onHost("172.17.0.1"),
  ],
  ["on the host when its container is another engine's", BRIDGE, { mounts: IN_CONTAINER }, onHost("172.17.0.1")],
])("finds itself %s", async (_, answers, { mounts = "", taskNetwork }, expected) => {
  const mock = await startMockEngine();
  const folder = mkdtempSync(join(tmpdir(), "slipway-mounts-"));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
    await mock.dispose();
  });
  vi.stubEnv("DOCKER_HOST", mock.host);
  for (const [path, body] of Object.entries(answers)) mock.on(`GET ${path}`, [200, body]);
  writeFileSync(join(folder, "mounts"), mounts);
  expect(await findWhereabouts(new Engine(), taskNetwork, join(folder, "mounts"))).toEqual(expected);
});
