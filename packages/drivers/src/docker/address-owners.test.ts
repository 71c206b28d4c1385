import { expect, it, onTestFinished, vi } from "vitest";
import { RuntimeUnavailableError } from "../driver.ts";
import { anInspection, startMockEngine } from "../test-support/mock-engine.ts";
import { DockerDriver } from "./docker-driver.ts";

const NETWORKS = ["bridge", "tasks", "other"].map((Name, index) => ({
  Id: Name,
  Name,
  Driver: "bridge",
  IPAM: { Config: [{ Subnet: `10.${index}.0.0/16` }, { Subnet: `fd0${index}::/64` }] },
}));
const OURS = { "slipway.store": "s1" };

/** Each network has one container, with these labels, at its second address. */
async function accessWith(Labels) {
  const mock = await startMockEngine();
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await mock.dispose();
  });
  vi.stubEnv("DOCKER_HOST", mock.host);
  mock.on("GET /networks", [200, NETWORKS]);
  for (const [index, network] of NETWORKS.entries()) {
    const Containers = { c: { IPv4Address: `10.${index}.0.2/16`, IPv6Address: `fd0${index}::2/64` } };
    mock.on(`GET /networks/${network.Id}`, [200, { ...network, Containers }]);
  }
  mock.on("GET /containers/c/json", [200, anInspection({}, { Config: { Labels } })]);
  mock.on("GET /containers/json", [200, [{ Id: "j", State: "created", Labels: { ...OURS, "slipway.task": "t2" } }]]);
  return { mock, access: new DockerDriver({ storeId: "s1", dataDir: mock.folder, taskNetwork: "tasks" }).access };
}

it.each([
  ["a task", "10.0.0.2", { ...OURS, "slipway.task": "t1" }, { kind: "task", taskId: "t1" }],
  ["a task by IPv6", "fd01::2", { ...OURS, "slipway.task": "t1" }, { kind: "task", taskId: "t1" }],
  ["a task that joined a holder", "10.0.0.2", { ...OURS, "slipway.holder": "h" }, { kind: "task", taskId: "t2" }],
  ["another store's task", "10.1.0.2", { "slipway.store": "s2", "slipway.task": "t1" }, { kind: "stranger" }],
  ["a container on the default bridge", "10.0.0.2", {}, { kind: "stranger" }],
  ["a container that has gone", "10.2.0.20", {}, { kind: "stranger" }],
  ["a link-local caller", "fe80::2%eth0", {}, { kind: "stranger" }],
  ["a container on the task network", "10.1.0.2", {}, { kind: "guest" }],
  ["a container on another network", "10.2.0.2", {}, { kind: "host" }],
  ["a network's gateway", "10.1.0.1", {}, { kind: "host" }],
  ["another machine", "192.0.2.1", {}, { kind: "host" }],
])("knows %s", async (_, address, labels, owner) => {
  expect(await (await accessWith(labels)).access.ownerOf(address)).toEqual(owner);
});

it("takes no container for the host while the engine is away, and still knows other machines", async () => {
  const { mock, access } = await accessWith({});
  await access.whereabouts();
  await mock.down();
  await expect(access.ownerOf("10.0.0.2")).rejects.toThrow(RuntimeUnavailableError);
  expect(await access.ownerOf("192.0.2.1")).toEqual({ kind: "host" });
});
