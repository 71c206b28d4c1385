import { once } from "node:events";
import { createServer } from "node:http";
import { RuntimeUnavailableError } from "@slipway/drivers";
import { expect, it, onTestFinished } from "vitest";
import { ContainerEndpoint } from "./container-endpoint.ts";

function endpointFrom(place, { settings = {}, access, ...addresses } = {}) {
  const warnings = [];
  const containerEndpoint = new ContainerEndpoint(
    { whereabouts: async () => place, ...access },
    {
      settings,
      gateway: async () => ({ body: JSON.stringify({ address: "172.20.0.2" }) }),
      addresses: { ownPort: 1, gatewayUrl: "http://127.0.0.1:1", ...addresses },
      log: { warn: (line) => warnings.push(line), failure: (error) => warnings.push(error) },
    },
  );
  onTestFinished(() => containerEndpoint.close());
  const urlFor = async (network) =>
    (await containerEndpoint.equip({ network, environment: {} })).environment.AWS_ENDPOINT_URL;
  return { containerEndpoint, warnings, urls: async () => [await urlFor("bridge"), await urlFor("host")] };
}

it("gives Docker Desktop's name for the host", async () => {
  const url = "http://host.docker.internal:1";
  expect(await endpointFrom({ kind: "desktop" }).urls()).toEqual([url, url]);
});

it("gives a queue's URL at Slipway's loopback the container's address, and leaves other text alone", async () => {
  const path = "/000000000000/work.fifo";
  const others = { OTHER_PORT: `http://127.0.0.1:2${path}`, NO_QUEUE: "http://127.0.0.1:1/", TEXT: "hello" };
  const environment = { QUEUE: `http://localhost:1${path}`, ...others };
  const spec = await endpointFrom({ kind: "desktop" }).containerEndpoint.equip({ network: "bridge", environment });
  expect(spec.environment).toMatchObject({ QUEUE: `http://host.docker.internal:1${path}`, ...others });
});

it.each([
  [{ kind: "loopback" }, "127.0.0.1:1", "localhost:1"],
  [{ kind: "container", address: "127.0.0.2", isOnTaskNetwork: true }, "127.0.0.1:1", "localhost:1"],
  [{ kind: "desktop" }, "host.docker.internal:1", "host.docker.internal:1"],
])("knows where the engine finds Slipway's registry, from %j", async (place, forProduction, forOwn) => {
  const { containerEndpoint } = endpointFrom(place, { settings: place.address && { containerEndpoint: "http://a:2" } });
  const images = ["123456789012.dkr.ecr.us-east-1.amazonaws.com/web", "localhost:1/web", "localhost:5000/web", "web:1"];
  const registries = await Promise.all(images.map((image) => containerEndpoint.registryFor(image)));
  expect(registries).toEqual([forProduction, forOwn, undefined, undefined]);
});

it("takes the settings before all else", async () => {
  const settings = { containerEndpoint: "http://slipway:2", hostNetworkEndpoint: "http://127.0.0.1:3" };
  expect(await endpointFrom({ kind: "desktop" }, { settings }).urls()).toEqual(Object.values(settings));
});

it("gives S3 an IP address in place of a name, unless the task has its own endpoint", async () => {
  const { containerEndpoint } = endpointFrom(
    { kind: "desktop" },
    { settings: { containerEndpoint: "http://slipway:2" } },
  );
  const s3For = async (environment) => (await containerEndpoint.equip({ environment })).environment.AWS_ENDPOINT_URL_S3;
  expect([await s3For({}), await s3For({ AWS_ENDPOINT_URL: "http://own" })]).toEqual([
    "http://172.20.0.2:2",
    undefined,
  ]);
});

it("opens no port if the gateway listens everywhere, and warns if tasks are on another network", async () => {
  const place = { kind: "container", address: "127.0.0.1", isOnTaskNetwork: false };
  const { urls, warnings } = endpointFrom(place, { gatewayListensEverywhere: true });
  expect(await urls()).toEqual(["http://127.0.0.1:1", "http://127.0.0.1:1"]);
  expect(warnings).toEqual([expect.stringContaining("--task-network")]);
});

it.runIf(process.platform === "linux")(
  "gives a rootless engine's containers an address that says why it fails",
  async () => {
    const { urls, warnings } = endpointFrom({ kind: "rootless" });
    expect(await urls()).toEqual(Array(2).fill("http://rootless-engine-needs-container-endpoint.invalid"));
    expect(warnings).toEqual([expect.stringMatching(/rootless.*--container-endpoint/)]);
  },
);

/** A gateway that echoes, and an endpoint before it whose callers are whoever `ownerOf` says. */
async function proxied(ownerOf) {
  const gateway = createServer((request, response) => request.pipe(response.setHeader("asked", request.headers.host)));
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => gateway.close().closeAllConnections());
  const ownPort = gateway.address().port;
  const gatewayUrl = `http://127.0.0.1:${ownPort}`;
  const place = { kind: "engine-host", address: "127.0.0.1" };
  return { gatewayUrl, ...endpointFrom(place, { ownPort, gatewayUrl, access: { ownerOf } }) };
}

it("streams through a free port if its own is taken, and keeps that when the engine comes back", async () => {
  const { containerEndpoint, urls, gatewayUrl } = await proxied(async () => ({ kind: "task", taskId: "t" }));
  const [bridge, host] = await urls();
  expect(host).toBe(gatewayUrl);
  expect(bridge).not.toBe(gatewayUrl);
  const body = "é".repeat(100_000);
  const response = await fetch(bridge, { method: "PUT", body });
  expect([response.headers.get("asked"), await response.text()]).toEqual([new URL(bridge).host, body]);
  expect((await fetch(`${bridge}/_slipway/reset`, { method: "POST" })).status).toBe(403);
  expect((await containerEndpoint.open()).bridge).toBe(bridge);
  containerEndpoint.close();
  await expect(fetch(bridge)).rejects.toThrow();
});

it.each([
  ["is no container", async () => ({ kind: "host" }), 403],
  ["cannot be told while the engine is away", () => Promise.reject(new RuntimeUnavailableError("away")), 503],
])("does not serve a caller that %s", async (_, ownerOf, status) => {
  const [bridge] = await (await proxied(ownerOf)).urls();
  expect((await fetch(bridge)).status).toBe(status);
});
