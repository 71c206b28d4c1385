import { once } from "node:events";
import { createServer } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { createLog } from "../log.ts";
import { HAS_IPV6_LOOPBACK } from "../test-support/loopback.ts";
import { listen } from "./listen.ts";

it.runIf(HAS_IPV6_LOOPBACK)("answers at both addresses of localhost, and closes both", async () => {
  const route = () => ({ server: { routing: (_request, response) => response.end("here") } });
  const { port, close } = await listen(route, { host: "localhost", port: 0 }, { log: createLog() });
  onTestFinished(close);
  const ask = (host) =>
    fetch(`http://${host}:${port}`).then(
      (response) => response.text(),
      () => "away",
    );
  const askBoth = () => Promise.all(["127.0.0.1", "[::1]"].map(ask));
  expect(await askBoth()).toEqual(["here", "here"]);
  await close();
  expect(await askBoth()).toEqual(["away", "away"]);
});

it.runIf(HAS_IPV6_LOOPBACK)("does not call itself localhost if another program has half of that", async () => {
  const other = createServer();
  await once(other.listen(0, "::1"), "listening");
  onTestFinished(() => other.close());
  const { port } = other.address();
  const { url, close } = await listen(() => {}, { host: "localhost", port }, { log: createLog() });
  await close();
  expect(url).toBe(`http://127.0.0.1:${port}`);
});
