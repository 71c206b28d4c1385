import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { remoteEndpoint } from "./remote-endpoint.ts";

const REQUEST = { method: "POST", url: "/v1/a%2Fb?c=d", headers: {}, body: Buffer.from("é") };

async function remote(respond) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ url: request.url, headers: request.headers, body: await text(request) });
    respond(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, call: remoteEndpoint("batch", `http://127.0.0.1:${server.address().port}`) };
}

it("passes on a request and its answer", async () => {
  const { seen, call } = await remote((response) =>
    response.writeHead(409, { "x-amzn-errortype": "Conflict" }).end("ü"),
  );
  expect(await call({ ...REQUEST, headers: { authorization: "scope" } })).toMatchObject({
    status: 409,
    headers: { "x-amzn-errortype": "Conflict" },
    body: "ü",
  });
  expect(seen).toMatchObject([{ url: REQUEST.url, body: "é", headers: { authorization: "scope" } }]);
});

it("does not let an answer fill the memory", async () => {
  const { call } = await remote((response) => response.end(Buffer.alloc(17 * 1024 * 1024)));
  expect(await call(REQUEST)).toMatchObject({ status: 400, body: expect.stringContaining("over the limit") });
});

it.each([
  ["before the answer", (response) => response.destroy()],
  ["within the answer", (response) => response.writeHead(200).write("{", () => response.destroy())],
])("answers 503, and does not send the call again, when the connection breaks %s", async (_, respond) => {
  const { seen, call } = await remote(respond);
  expect(await call(REQUEST)).toMatchObject({
    status: 503,
    body: expect.stringContaining("batch service is not answering"),
  });
  expect(seen).toHaveLength(1);
});
