import { startTestRedis } from "@slipway/managed-redis/testing";
import fc from "fast-check";
import { Redis } from "ioredis";
import { afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { refusal, uniqueName } from "../support/clients.ts";
import { TestSlipway } from "../support/slipway.ts";
import { send, signedFor } from "./http.ts";

const MIB = 1024 * 1024;
const slipway = new TestSlipway();
let redis;

beforeAll(async () => {
  const server = await startTestRedis();
  redis = new Redis(server.url);
  await slipway.start(["--redis-url", server.url]);
  return async () => {
    await slipway[Symbol.asyncDispose]();
    redis.disconnect();
    await server.stop();
  };
});

/** Every key of the store with its value, less those that an idle Slipway keeps changing. */
async function storedState() {
  const keys = (await redis.keys("slipway:*")).filter((key) => !/^slipway:(bull|lease|outbox|receipt)/.test(key));
  return Object.fromEntries(
    await Promise.all(keys.map(async (key) => [key, (await redis.dumpBuffer(key)).toString("hex")])),
  );
}

const jsonTarget = (service, prefix) => (operation) => ({
  headers: {
    ...signedFor(service),
    "content-type": "application/x-amz-json-1.1",
    "x-amz-target": `${prefix}.${operation}`,
  },
});

/** `create` is an operation that needs only the member `name`. */
const SERVICES = {
  Batch: {
    requestFor: (operation) => ({
      path: `/v1/${operation.toLowerCase()}`,
      headers: { ...signedFor("batch"), "content-type": "application/json" },
    }),
    create: "CreateSchedulingPolicy",
    name: "name",
    notBuilt: ["SubmitServiceJob", "ClientException"],
    errors: { malformed: "ClientException", invalid: "ClientException" },
    unknownStatus: 404,
    limitMib: 1,
  },
  ECS: {
    requestFor: jsonTarget("ecs", "AmazonEC2ContainerServiceV20141113"),
    create: "CreateCluster",
    name: "clusterName",
    notBuilt: ["DiscoverPollEndpoint", "UnsupportedFeatureException"],
    errors: { malformed: "SerializationException", invalid: "InvalidParameterException" },
    unknownStatus: 400,
    limitMib: 1,
  },
  Logs: {
    requestFor: jsonTarget("logs", "Logs_20140328"),
    create: "CreateLogGroup",
    name: "logGroupName",
    notBuilt: ["CreateExportTask", "InvalidOperationException"],
    errors: { malformed: "SerializationException", invalid: "InvalidParameterException" },
    unknownStatus: 400,
    limitMib: 7,
  },
};

/** Sends a request that must be refused in the JSON format that its client reads. */
async function refusalOf(request) {
  const { status, headers, body } = await send(slipway.url, request);
  const { __type: type, message } = JSON.parse(body);
  expect({ headers, message }).toMatchObject({
    headers: {
      "content-type": request.headers?.["x-amz-target"] ? "application/x-amz-json-1.1" : "application/json",
      "x-amzn-errortype": type,
      "x-amzn-requestid": expect.any(String),
    },
    message: expect.any(String),
  });
  return { status, type, message };
}

describe.each(Object.entries(SERVICES))("a good request to %s", (_, { requestFor, create, name }) => {
  it("is stored, with null and unknown members left out", async () => {
    const before = await storedState();
    const body = JSON.stringify({ [name]: "good", tags: null, unheardOf: 1 });
    expect(await send(slipway.url, { ...requestFor(create), body })).toMatchObject({ status: 200 });
    expect(await storedState()).not.toEqual(before);
  });
});

describe("a bad request", () => {
  let before;
  beforeEach(async () => {
    before = await storedState();
  });
  afterEach(async () => {
    expect(await storedState()).toEqual(before);
    expect(slipway.process.printed.stderr).not.toContain("warning");
  });

  describe.each(Object.entries(SERVICES))("to %s", (_, service) => {
    const { requestFor, create, name, errors } = service;
    const creating = (body, headers) => ({
      ...requestFor(create),
      body,
      headers: { ...requestFor(create).headers, ...headers },
    });
    const withMember = (json) => `{"${name}":"${uniqueName("bad")}",${json}}`;

    it.each([
      ["cut-off JSON", `{"${name}":"bad"`],
      ["bytes that are not UTF-8", Buffer.from(`{"${name}":"bad\xff"}`, "latin1")],
      ["a list for a body", "[]"],
      ["null for a body", "null"],
      ["a number for a name", `{"${name}":7}`],
      ["an object for a name", `{"${name}":{"toString":1}}`],
      ["text for tags", withMember('"tags":"all"')],
      ["null in a list", withMember('"tags":[null]')],
      ["nesting 100,000 deep", withMember(`"extra":${"[".repeat(1e5)}${"]".repeat(1e5)}`)],
    ])("is malformed with %s", async (_, body) => {
      expect(await refusalOf(creating(body))).toMatchObject({ status: 400, type: errors.malformed });
    });

    it("is invalid with a name that breaks the rules", async () => {
      const body = JSON.stringify({ [name]: "no\0good!" });
      expect(await refusalOf(creating(body))).toMatchObject({ status: 400, type: errors.invalid });
    });

    it("is refused past the service's limit on size", async () => {
      const body = withMember(`"extra":"${"x".repeat(service.limitMib * MIB)}"`);
      const message = expect.stringContaining(`the limit is ${service.limitMib * MIB}`);
      expect(await refusalOf(creating(body))).toEqual({ status: 400, type: errors.invalid, message });
    });

    it.each([{}, { "transfer-encoding": "chunked" }])("is refused past 8 MiB, sent with %o", async (headers) => {
      const request = creating(withMember(`"extra":"${"x".repeat(9 * MIB)}"`), headers);
      expect(await refusalOf(request)).toMatchObject({ status: 413, type: "RequestEntityTooLargeException" });
    });

    it("is refused with a content type that is not one", async () => {
      const request = creating(withMember('"extra":1'), { "content-type": "json" });
      expect(await refusalOf(request)).toMatchObject({ status: 400, type: "SerializationException" });
    });

    it.each(["MakeCoffee", "constructor", "__proto__"])("is unknown with the operation %s", async (operation) => {
      expect(await refusalOf({ ...requestFor(operation), body: "{}" })).toMatchObject({
        status: service.unknownStatus,
        type: "UnknownOperationException",
      });
    });

    it("is told that an operation is not built", async () => {
      const [operation, type] = service.notBuilt;
      const message = expect.stringContaining(`Slipway does not support the ${operation} operation. `);
      expect(await refusalOf({ ...requestFor(operation), body: "{}" })).toEqual({ status: 400, type, message });
    });

    it("is refused whatever else stands for its name", async () => {
      const notText = fc.jsonValue().filter((value) => typeof value !== "string" && value !== null);
      const isRefused = async (value) => (await refusalOf(creating(JSON.stringify({ [name]: value })))).status === 400;
      await fc.assert(fc.asyncProperty(notText, isRefused), { numRuns: 25 });
    });
  });

  it("counts a required member that is null as missing", async () => {
    const missing = [
      ["Batch", "SubmitJob", '{"jobName":null}', "ClientException"],
      ["ECS", "RunTask", '{"taskDefinition":null}', "InvalidParameterException"],
      ["Logs", "CreateLogGroup", '{"logGroupName":null}', "InvalidParameterException"],
    ];
    for (const [service, operation, body, type] of missing) {
      expect(await refusalOf({ ...SERVICES[service].requestFor(operation), body })).toMatchObject({
        status: 400,
        type,
      });
    }
  });

  it("reaches the SDK as an error with a name, even while the SDK is still sending", async () => {
    const tags = { note: "x".repeat(20 * MIB) };
    expect(await refusal(slipway.batch.createSchedulingPolicy({ name: "huge", tags }))).toMatchObject({
      name: "RequestEntityTooLargeException",
      status: 413,
    });
  });

  it("is refused when its region could not be part of an ARN", async () => {
    const request = { path: "/v1/createschedulingpolicy", headers: signedFor("batch", "a:b"), body: '{"name":"bad"}' };
    expect(await refusalOf(request)).toMatchObject({ status: 400, type: "InvalidSignatureException" });
  });

  it.each(
    [
      ["GET", "/", 404],
      ["GET", "/no_bucket.ico", 404],
      ["GET", "/v1/submitjob", 404],
      ["POST", "//v1/submitjob", 404],
      ["POST", "/v1/../_slipway/reconcile", 404],
      ["POST", "/v1/submitjob%00", 404],
      ["POST", "/v1/%zz", 400],
      ["GET", "/v1/tags/%E0%A4%A", 400],
      ["GET", "/v1/tags/", 400],
      ["GET", `/v1/tags/${"x".repeat(4000)}`, 400],
      ["POST", "/_slipway/", 404],
      ["POST", "/_slipway/health", 404],
      ["DELETE", "/_slipway/metrics", 404],
      ["DELETE", "/_slipway/reconcile", 404],
      ["OPTIONS", "*", 404],
      ["PROPFIND", "/v1/submitjob", 404],
    ].map(([method, path, status]) => ({ method, path, status })),
  )("is refused as $method $path", async ({ status, ...request }) => {
    expect(await refusalOf(request)).toMatchObject({ status });
  });

  it("is told in JSON that a JSON service is not here", async () => {
    const headers = { ...signedFor("dynamodb"), "x-amz-target": "DynamoDB_20120810.ListTables" };
    expect(await refusalOf({ headers, body: "{}" })).toEqual({
      status: 400,
      type: "UnsupportedService",
      message: "Slipway does not provide dynamodb. To pass it to another emulator, start Slipway with --upstream URL.",
    });
  });

  it.each([["sns", "<ErrorResponse><Error><Type>Sender</Type>"]])(
    "is told in its own XML that %s is not here",
    async (service, opening) => {
      const headers = { ...signedFor(service), "content-type": "application/x-www-form-urlencoded; charset=utf-8" };
      const response = await send(slipway.url, { headers, body: "Action=List" });
      expect(response).toMatchObject({ status: 400, headers: { "content-type": "text/xml;charset=UTF-8" } });
      expect(response.body).toMatch(new RegExp(`^${opening}<Code>UnsupportedService</Code>.*not provide ${service}`));
    },
  );
});
