import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { WayBack } from "./way-back.ts";

function wayBackFrom(place, { settings = {}, ...addresses } = {}) {
  const warnings = [];
  const wayBack = new WayBack(
    { whereabouts: async () => place },
    {
      settings,
      addresses: { ownPort: 1, gatewayUrl: "http://127.0.0.1:1", ...addresses },
      log: { warn: (line) => warnings.push(line), failure: (error) => warnings.push(error) },
    },
  );
  onTestFinished(() => wayBack.close());
  const urlFor = async (network) => (await wayBack.equip({ network, environment: {} })).environment.AWS_ENDPOINT_URL;
  return { wayBack, warnings, urls: async () => [await urlFor("bridge"), await urlFor("host")] };
}

it("gives Docker Desktop's name for the host", async () => {
  const url = "http://host.docker.internal:1";
  expect(await wayBackFrom({ kind: "desktop" }).urls()).toEqual([url, url]);
});

it("takes the settings before all else", async () => {
  const settings = { containerEndpoint: "http://slipway:2", hostNetworkEndpoint: "http://127.0.0.1:3" };
  expect(await wayBackFrom({ kind: "desktop" }, { settings }).urls()).toEqual(Object.values(settings));
});

it("opens no port if the gateway listens everywhere, and warns if tasks are on another network", async () => {
  const place = { kind: "container", address: "127.0.0.1", isOnTaskNetwork: false };
  const { urls, warnings } = wayBackFrom(place, { gatewayListensEverywhere: true });
  expect(await urls()).toEqual(["http://127.0.0.1:1", "http://127.0.0.1:1"]);
  expect(warnings).toEqual([expect.stringContaining("--task-network")]);
});

it("relays from a free port if its own is taken, and keeps that when the engine comes back", async () => {
  const gateway = createServer((request, response) => response.end(request.headers.host));
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => gateway.close().closeAllConnections());
  const ownPort = gateway.address().port;
  const gatewayUrl = `http://127.0.0.1:${ownPort}`;
  const { wayBack, urls } = wayBackFrom({ kind: "engine-host", address: "127.0.0.1" }, { ownPort, gatewayUrl });

  const [bridge, host] = await urls();
  expect(host).toBe(gatewayUrl);
  expect(bridge).not.toBe(gatewayUrl);
  expect(await (await fetch(bridge)).text()).toBe(new URL(bridge).host);
  expect((await wayBack.open()).bridge).toBe(bridge);
  wayBack.close();
  await expect(fetch(bridge)).rejects.toThrow();
});
