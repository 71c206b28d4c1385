import { authorizationFor, batchService, createClient, ecsService, logsService } from "@slipway/aws-protocol";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { endpointFor } from "../test-support/serve.ts";

const echo = async (input, { scope }) => ({ input, scope });
const batch = endpointFor(batchService, { submitJob: echo, untagResource: echo, listTagsForResource: echo });
const ecs = endpointFor(ecsService, { runTask: echo });

async function call(api, request) {
  const response = await api({
    method: "POST",
    url: "/",
    headers: {},
    ...request,
    body: Buffer.from(request.body ?? ""),
  });
  return { status: response.status, ...JSON.parse(response.body || "{}") };
}
const submit = (body, headers) => call(batch, { url: "/v1/submitjob", body, headers: { ...headers } });
const runTask = (body) =>
  call(ecs, { headers: { "x-amz-target": "AmazonEC2ContainerServiceV20141113.RunTask" }, body });
const JOB = '"jobName":"a","jobQueue":"q","jobDefinition":"d"';

describe("input", () => {
  it("drops nulls and unknown members, and reads past a byte order mark", async () => {
    const { input } = await submit(`\uFEFF{${JOB},"timeout":null,"colour":"red","tags":{}}`);
    expect(input).toEqual({ jobName: "a", jobQueue: "q", jobDefinition: "d", tags: {} });
  });

  it("keeps a map key named __proto__", async () => {
    const { input } = await submit(`{${JOB},"parameters":{"__proto__":"x"}}`);
    expect(Object.entries(input.parameters)).toEqual([["__proto__", "x"]]);
  });

  it.each([
    ["{", "SerializationException", "not valid JSON"],
    ["[]", "SerializationException", "must be a JSON object"],
    ['{"taskDefinition":"d","count":"1"}', "SerializationException", "'count' has the wrong type"],
    ['{"taskDefinition":"d","count":1.5}', "SerializationException", "expected integer"],
    ['{"taskDefinition":"d","tags":[null]}', "SerializationException", "'tags.0' has the wrong type"],
    [`{"a":${"[".repeat(40)}${"]".repeat(40)}}`, "SerializationException", "nested over 32"],
    ["{}", "InvalidParameterException", "Value null at 'taskDefinition'"],
    ['{"taskDefinition":"d","launchType":"ec2"}', "InvalidParameterException", "enum value set"],
    ['{"taskDefinition":"d","count":4294967296}', "InvalidParameterException", "less than or equal to 2147483647"],
  ])("refuses %s", async (body, type, text) => {
    expect(await runTask(body)).toEqual({ status: 400, __type: type, message: expect.stringContaining(text) });
  });

  it.each([
    ["numbers", "1", "'overrides.containerOverrides.0.environmentFiles.0' has the wrong type"],
    ["empty objects", "{}", "Value null at 'overrides.containerOverrides.0.environmentFiles.0.value'"],
  ])("names the first of very many %s that do not belong in a list", async (_, item, text) => {
    const overrides = `{"containerOverrides":[{"environmentFiles":[${Array(300_000).fill(item)}]}]}`;
    expect((await runTask(`{"taskDefinition":"d","overrides":${overrides}}`)).message).toContain(text);
  });

  it("drops unknown members from the items of a list", async () => {
    const { input } = await runTask('{"taskDefinition":"d","tags":[{"key":"a","value":null,"colour":"red"}]}');
    expect(input.tags).toEqual([{ key: "a" }]);
  });

  it("is refused in Batch's wrapped form", async () => {
    expect((await submit("{}")).message).toMatch(
      /^Error executing request, Exception : .*'jobName'.*, RequestId: [\da-f-]{36}$/,
    );
  });

  it("never gives anything but a success or a 400", async () => {
    const members = Object.keys(ecsService.model.shapes.RunTaskRequest.members);
    const body = fc.oneof(
      fc.string(),
      fc.json(),
      fc.dictionary(fc.constantFrom(...members), fc.jsonValue()).map(JSON.stringify),
    );
    await fc.assert(
      fc.asyncProperty(body, async (text) => void expect([200, 400]).toContain((await runTask(text)).status)),
    );
  });

  it.each([batchService, ecsService, logsService])(
    "has a schema for each of $signingName's operations",
    ({ model, schemaOf }) => {
      for (const { input } of Object.values(model.operations)) {
        if (input) expect(schemaOf(input).safeParse(7).success).toBe(false);
      }
    },
  );
});

describe("routing", () => {
  it("reads members from the path and the query", async () => {
    const url = `/v1/tags/${encodeURIComponent("arn:aws:batch:r:1:job/a b")}`;
    expect((await call(batch, { method: "GET", url })).input).toEqual({ resourceArn: "arn:aws:batch:r:1:job/a b" });
    expect(await call(batch, { method: "DELETE", url: `${url}?tagKeys=a&tagKeys=b` })).toEqual({ status: 204 });
  });

  it("gets a client's members to the handler, whether they travel in the path, the query or the body", async () => {
    let seen;
    const note = async (input) => {
      seen = input;
      return {};
    };
    const handlers = { tagResource: note, untagResource: note, listTagsForResource: note };
    const client = createClient(batchService, endpointFor(batchService, handlers));
    const text = fc.string({ unit: fc.constantFrom(..."a /?&=%+#é😀"), minLength: 1 });
    const property = fc.asyncProperty(text, text, async (resourceArn, key) => {
      for (const [operation, input] of [
        ["TagResource", { resourceArn, tags: { [key]: key } }],
        ["UntagResource", { resourceArn, tagKeys: [key, "b"] }],
        ["ListTagsForResource", { resourceArn }],
      ]) {
        expect(await client({ account: "0", region: "r" }, operation, input)).toEqual({});
        expect(seen).toEqual(input);
      }
    });
    await fc.assert(property);
  });

  it("tells an operation that is not built from one that does not exist", async () => {
    expect((await call(batch, { url: "/v1/listjobs" })).message).toBe(
      "Slipway does not support the ListJobs operation.",
    );
    expect(await call(batch, { url: "/v1/constructor" })).toMatchObject({
      status: 404,
      __type: "UnknownOperationException",
    });
  });

  it("takes the account from a 12-digit access key", async () => {
    const scopeFor = async (account) =>
      (await submit(`{${JOB}}`, { authorization: authorizationFor({ account, region: "eu-west-1" }, "batch") })).scope;
    expect(await scopeFor("123456789012")).toEqual({ account: "123456789012", region: "eu-west-1" });
    expect(await scopeFor("AKIA/odd")).toEqual({ account: "000000000000", region: "eu-west-1" });
  });
});
