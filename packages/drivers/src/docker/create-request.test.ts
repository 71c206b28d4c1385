import { expect, it } from "vitest";
import { aSpec } from "../test-support/containers.ts";
import { dockerRefusal, toCreateRequest } from "./create-request.ts";

const MIB = 2 ** 20;
const translate = (overrides) =>
  toCreateRequest(aSpec({ taskId: "t1", ...overrides }), { storeId: "s1", maxLogBytes: 4_000, logDriver: "local" });
const mount = (fields) => ({ containerPath: "/data", readOnly: false, ...fields });

it("leaves a container's life to Slipway, and bounds its log", () => {
  expect(translate()).toMatchObject({
    Healthcheck: { Test: ["NONE"] },
    HostConfig: {
      AutoRemove: false,
      RestartPolicy: { Name: "no" },
      LogConfig: { Type: "local", Config: { "max-size": "1000", "max-file": "4" } },
    },
  });
});

it("does not let a user's label stand for another store", () => {
  const { Labels } = translate({ labels: { "slipway.store": "other", team: "a" } });
  expect(Labels).toEqual({ "slipway.store": "s1", "slipway.task": "t1", team: "a" });
});

it("keeps the image's entry point and command unless others are given", () => {
  expect(translate({ entryPoint: [], command: [] })).toMatchObject({ Entrypoint: undefined, Cmd: undefined });
  expect(translate({ entryPoint: ["a"], command: ["b c"] })).toMatchObject({ Entrypoint: ["a"], Cmd: ["b c"] });
});

it.each([
  [{}, { Memory: undefined, MemorySwap: undefined, CpuShares: undefined, DeviceRequests: undefined }],
  [{ memoryMiB: 64 }, { Memory: 64 * MIB, MemorySwap: 64 * MIB }],
  [
    { memoryMiB: 64, swapMiB: 32, swappiness: 0 },
    { MemorySwap: 96 * MIB, MemorySwappiness: 0 },
  ],
  [
    { memoryMiB: 4, memoryReservationMiB: 4 },
    { Memory: 6 * MIB, MemoryReservation: 6 * MIB },
  ],
  [{ cpuShares: 0 }, { CpuShares: 2 }],
  [{ gpus: 2 }, { DeviceRequests: [{ Count: 2, Capabilities: [["gpu"]] }] }],
  [{ tmpfs: [{ containerPath: "/t", sizeMiB: 8, options: ["ro"] }] }, { Tmpfs: { "/t": "ro,size=8m" } }],
  [{ extraHosts: [{ hostname: "h", address: "host-gateway" }] }, { ExtraHosts: ["h:host-gateway"] }],
  [{ mounts: [mount({ kind: "host", hostPath: "/srv", readOnly: true })] }, { Binds: ["/srv:/data:ro"], Mounts: [] }],
])("translates %j", (overrides, hostConfig) => {
  expect(translate(overrides).HostConfig).toMatchObject(hostConfig);
});

it("publishes ports on loopback, and only from a bridge", () => {
  const ports = [0, 8080].map((hostPort) => ({ containerPort: 80, hostPort, protocol: "tcp" }));
  const { ExposedPorts, HostConfig } = translate({ ports });
  expect(ExposedPorts).toEqual({ "80/tcp": {} });
  expect(HostConfig.PortBindings).toEqual({
    "80/tcp": ["", "8080"].map((HostPort) => ({ HostIp: "127.0.0.1", HostPort })),
  });
  expect(translate({ ports, network: "host" }).HostConfig.PortBindings).toEqual({});
});

it("gives each task its own volume, and all tasks the same shared one", () => {
  const volumeOf = (kind, taskId) => translate({ taskId, mounts: [mount({ kind, name: "v" })] }).HostConfig.Mounts[0];
  expect(volumeOf("task", "t1").Source).not.toBe(volumeOf("task", "t2").Source);
  expect(volumeOf("task", "t1").VolumeOptions.Labels).toEqual({ "slipway.store": "s1", "slipway.task": "t1" });
  expect(volumeOf("shared", "t1")).toEqual(volumeOf("shared", "t2"));
  expect(volumeOf("shared", "t1").Source).toBe("slipway-s1-shared-v");
});

it.each([
  [{ mounts: [mount({ kind: "host", hostPath: "a-volume" })] }, "a-volume"],
  [{ mounts: [mount({ kind: "host", hostPath: "/a", containerPath: "/b:rw" })] }, "/b:rw"],
  [{ environment: { TOKEN: "secret\0" } }, "TOKEN"],
  [{ environment: { "": "secret" } }, "needs a name"],
])("refuses %j without quoting a value", (overrides, words) => {
  expect(dockerRefusal(aSpec(overrides))).toContain(words);
  expect(dockerRefusal(aSpec(overrides))).not.toContain("secret");
});

it("checks health at the task's interval during the start period too", () => {
  const healthCheck = { command: ["true"], intervalMs: 30, timeoutMs: 5, retries: 3, startPeriodMs: 300 };
  expect(translate({ healthCheck }).Healthcheck).toMatchObject({ Interval: 30e6, StartInterval: 30e6 });
});

it.each([
  ["5.4.2", ["sh", "-c", "a b"], ['["sh","-c","a b"]']],
  ["5.4.2", ["/check"], ["CMD", "/check"]],
  ["5.8.0", ["sh", "-c", "a b"], ["CMD", "sh", "-c", "a b"]],
  ["5.10.1", ["sh", "-c", "a b"], ["CMD", "sh", "-c", "a b"]],
])("gives Podman %s the health check %j as %j", (podmanVersion, command, Test) => {
  const healthCheck = { command, intervalMs: 1, timeoutMs: 1, retries: 1, startPeriodMs: 0 };
  expect(toCreateRequest(aSpec({ healthCheck }), { storeId: "s1", podmanVersion }).Healthcheck.Test).toEqual(Test);
});
