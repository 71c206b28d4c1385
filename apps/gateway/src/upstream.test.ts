import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { remoteEndpoint } from "@slipway/service";
import { expect, it } from "vitest";
import { serve, signedFor, startGateway } from "./test-support/start-gateway.ts";

const S3_GET = { method: "GET", url: "/bucket/key", headers: signedFor("s3"), body: Buffer.alloc(0) };
const echoHead = ({ url, headers }, response) => response.end(JSON.stringify({ url, headers }));

it("streams both ways at once, after a 100 Continue", async () => {
  const { open } = await startGateway({ upstream: await serve((request, response) => request.pipe(response)) });
  const call = open({ headers: { ...signedFor("s3"), expect: "100-continue" } });
  await once(call, "continue");
  call.write(Buffer.from([0xff, 0]));
  const [response] = await once(call, "response");
  call.end(Buffer.from([0xfe]));
  expect([...(await buffer(response))]).toEqual([0xff, 0, 0xfe]);
  expect(response.headers["content-security-policy"]).toBe("sandbox");
});

it.each([
  ["a signed request", "/b/a%20b/../c//d?x=%2F", signedFor("s3")],
  ["an unsigned one", "/bucket/key", {}],
  ["a presigned one whose path is like Batch's", "/v1/x?X-Amz-Credential=k%2F20250101%2Fr%2Fs3%2Faws4_request", {}],
  ["a neighbour's that was handed over", "/", signedFor("sts")],
  ["one that offers HTTP/2", "/bucket/key", { connection: "Upgrade", upgrade: "h2c" }],
])("leaves the path and Host of %s alone", async (_, path, headers) => {
  const { send } = await startGateway({ upstream: await serve(echoHead), upstreamServices: ["sts, STS"] });
  const { body } = await send({ path, headers: { ...headers, host: "b.localhost:1", "x-amz-meta-a": "b" } });
  expect(JSON.parse(body)).toMatchObject({ url: path, headers: { host: "b.localhost:1", "x-amz-meta-a": "b" } });
});

it("keeps its own services, and its guards", async () => {
  const { send } = await startGateway({ upstream: await serve(echoHead) }, { sts: { status: 200, body: "own" } });
  expect(await send({ method: "POST", headers: signedFor("sts") }, "Action=GetCallerIdentity")).toMatchObject({
    body: "own",
  });
  expect(await send({ headers: { host: "foreign.test" } })).toMatchObject({ status: 403 });
  expect(await send({ headers: { origin: "https://foreign.test" } })).toMatchObject({ status: 403 });
});

it("refuses a large upload by name when there is no upstream", async () => {
  const { send } = await startGateway({});
  expect(await send({}, Buffer.alloc(9 * 1024 * 1024))).toMatchObject({
    status: 400,
    body: expect.stringMatching(/^<Error><Code>UnsupportedService.*--upstream URL/),
  });
});

it("says so when the upstream is down", async () => {
  const { send, url } = await startGateway({ upstream: await serve((request) => request.destroy()) });
  const refusal = { status: 503, body: expect.stringMatching(/^<Error>.*upstream is not answering at http/) };
  expect(await send({}, Buffer.alloc(9 * 1024 * 1024))).toMatchObject(refusal);
  expect(await remoteEndpoint("gateway", url)(S3_GET)).toMatchObject(refusal);
});

it("does not pass off an answer that was cut short as whole", async () => {
  const upstream = await serve((_, response) => response.write("half", () => response.destroy()));
  await expect((await startGateway({ upstream })).send({})).rejects.toThrow();
});

it("ends the upstream's call when the client leaves", async () => {
  const arrivals = [];
  const { open } = await startGateway({ upstream: await serve((request) => arrivals.push(request)) });
  const call = open({}).on("error", () => {});
  call.write("half");
  await expect.poll(() => arrivals).toHaveLength(1);
  call.destroy();
  await expect(text(arrivals[0])).rejects.toThrow();
});

it("refuses a request that the upstream sends back", async () => {
  const upstream = await serve(({ headers }, response) => {
    gateway
      .open({ headers })
      .on("response", (answer) => answer.pipe(response))
      .end();
  });
  const gateway = await startGateway({ upstream });
  expect((await gateway.send({})).body).toContain("leads back to this Slipway");
});

it("does not start with services to hand over and nobody to take them", async () => {
  await expect(startGateway({ upstreamServices: ["sts"] })).rejects.toThrow("needs --upstream URL");
});

it("answers a call from another service", async () => {
  const upstream = await serve(({ url }, response) => response.writeHead(404).end(`é ${url}`));
  const gateway = remoteEndpoint("gateway", (await startGateway({ upstream })).url);
  expect(await gateway(S3_GET)).toMatchObject({ status: 404, body: "é /bucket/key" });
});
