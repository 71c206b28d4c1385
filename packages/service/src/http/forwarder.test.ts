import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { serviceUnavailable } from "@slipway/aws-protocol";
import { expect, it, onTestFinished } from "vitest";
import { HAS_IPV6_LOOPBACK } from "../test-support/loopback.ts";
import { Forwarder } from "./forwarder.ts";

const SWITCHING = "HTTP/1.1 101 Switching Protocols\r\nconnection: Upgrade\r\nupgrade: websocket\r\n\r\n";

async function portOf(server, host) {
  await once(server.listen(0, host), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** `front` forwards to `back`. */
async function startPair(host = "127.0.0.1") {
  const back = createServer(({ url }, response) => response.end(url));
  const forwarder = new Forwarder({
    url: `http://${host.includes(":") ? `[${host}]` : host}:${await portOf(back, host)}`,
    notAnswering: () => serviceUnavailable("Away."),
  });
  const front = createServer((request, response) => forwarder.forward(request, response, {}));
  front.on("upgrade", (request, socket) => forwarder.forwardUpgrade(request, socket, {}));
  const url = `http://127.0.0.1:${await portOf(front, "127.0.0.1")}/_slipway/a`;
  const shakeHands = () => httpRequest(url, { headers: { connection: "Upgrade", upgrade: "websocket" } }).end();
  return { back, front, url, shakeHands };
}

it.runIf(HAS_IPV6_LOOPBACK)("reaches a server by its IPv6 address", async () => {
  const { url } = await startPair("::1");
  expect(await (await fetch(url)).text()).toBe("/_slipway/a");
});

it("tells a WebSocket's client that the server is not answering", async () => {
  const { back, shakeHands } = await startPair();
  back.on("upgrade", (_request, socket) => socket.destroy());
  const [response] = await once(shakeHands(), "response");
  expect([response.statusCode, await text(response)]).toEqual([503, expect.stringContaining("Away.")]);
});

it.each([
  ["during its handshake", false],
  ["once it is open", true],
])("ends a WebSocket at the server when its near end is closed %s", async (_, isOpen) => {
  const { back, front, shakeHands } = await startPair();
  const call = shakeHands().on("error", () => {});
  const [[, near], [, far]] = await Promise.all([once(front, "upgrade"), once(back, "upgrade")]);
  onTestFinished(() => far.destroy());
  if (isOpen) {
    far.write(SWITCHING);
    const [, client] = await once(call, "upgrade");
    client.resume();
  }
  near.destroy();
  expect(await text(far)).toBe("");
});
