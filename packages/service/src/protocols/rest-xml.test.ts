import { once } from "node:events";
import { request } from "node:http";
import { PassThrough, Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { S3 } from "@aws-sdk/client-s3";
import { AwsError } from "@slipway/aws-protocol";
import { s3Service } from "@slipway/aws-protocol/s3";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { serverFor } from "../test-support/serve.ts";

/** S3's own SDK, against these handlers. `calls` gets each operation's name and input. */
async function connect(handlers) {
  const calls = [];
  const noting = Object.entries(handlers).map(([name, handler]) => [
    name,
    async (input) => {
      calls.push([name, input]);
      return typeof handler === "function" ? handler(input) : handler;
    },
  ]);
  const server = await serverFor(s3Service, Object.fromEntries(noting));
  const endpoint = await server.listen({ host: "127.0.0.1", port: 0 });
  const s3 = new S3({
    endpoint,
    region: "us-east-1",
    credentials: { accessKeyId: "test", secretAccessKey: "test" },
    forcePathStyle: true,
    logger: { debug() {}, info() {}, warn() {}, error() {} },
    requestChecksumCalculation: "WHEN_REQUIRED",
  });
  onTestFinished(() => {
    s3.destroy();
    return server.close();
  });
  return { s3, calls, endpoint };
}

const OBJECT = { Bucket: "bucket", Key: "a/b" };

it("gives a greedy label any key, as it is", async () => {
  const { s3, calls } = await connect({ deleteObject: {} });
  const key = fc
    .array(fc.constantFrom(..."a/ .?&=%+#;:*\\é😀", "..", "%2F"), { minLength: 1 })
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(key, async (Key) => {
      expect((await s3.deleteObject({ Bucket: "bucket", Key })).$metadata.httpStatusCode).toBe(204);
      expect(calls.pop()).toEqual(["deleteObject", { Bucket: "bucket", Key }]);
    }),
  );
});

it("tells apart the operations of one path by their query and headers", async () => {
  const names = [
    "putObject",
    "uploadPart",
    "copyObject",
    "uploadPartCopy",
    "listObjects",
    "listObjectsV2",
    "listBuckets",
  ];
  const copies = { copyObject: { CopyObjectResult: {} }, uploadPartCopy: { CopyPartResult: {} } };
  const { s3, calls } = await connect({ ...Object.fromEntries(names.map((name) => [name, {}])), ...copies });
  const [part, copy] = [{ UploadId: "u", PartNumber: 1 }, { CopySource: "b/k" }];
  await s3.putObject({ ...OBJECT, Body: "" });
  await s3.uploadPart({ ...OBJECT, ...part, Body: "" });
  await s3.copyObject({ ...OBJECT, ...copy });
  await s3.uploadPartCopy({ ...OBJECT, ...part, ...copy });
  await s3.listObjects({ Bucket: "bucket" });
  await s3.listObjectsV2({ Bucket: "bucket" });
  await s3.listBuckets({});
  expect(calls.map(([name]) => name)).toEqual(names);
});

it("carries members in headers and the query, both ways", async () => {
  const when = new Date("2026-01-02T03:04:05Z");
  const { s3, calls } = await connect({
    headObject: {
      ContentLength: 7,
      LastModified: when.getTime() / 1000,
      Metadata: { colour: "red" },
      DeleteMarker: false,
    },
    putObject: { ETag: '"e"' },
  });
  const head = await s3.headObject({ ...OBJECT, PartNumber: 3, IfModifiedSince: when });
  expect(head).toMatchObject({
    ContentLength: 7,
    LastModified: when,
    Metadata: { colour: "red" },
    DeleteMarker: false,
  });
  await s3.putObject({ ...OBJECT, Body: "x", ContentType: "no type at all", Metadata: { size: "9" } });
  expect(calls).toMatchObject([
    ["headObject", { ...OBJECT, PartNumber: 3, IfModifiedSince: when.getTime() / 1000 }],
    ["putObject", { ContentType: "no type at all", ContentLength: 1, Metadata: { size: "9" } }],
  ]);
});

it("reads and writes XML with flattened lists and attributes", async () => {
  const Grants = [{ Grantee: { Type: "CanonicalUser", ID: 'a"<' }, Permission: "READ" }];
  const Objects = [{ Key: " a&b " }, { Key: "a\r\nb", VersionId: "1" }];
  const { s3, calls } = await connect({
    deleteObjects: ({ Delete }) => ({ Deleted: Delete.Objects }),
    putBucketAcl: {},
    getBucketAcl: { Grants },
  });
  expect((await s3.deleteObjects({ Bucket: "bucket", Delete: { Objects, Quiet: false } })).Deleted).toEqual(Objects);
  await s3.putBucketAcl({ Bucket: "bucket", AccessControlPolicy: { Grants } });
  expect(calls.at(-1)[1].AccessControlPolicy).toEqual({ Grants });
  expect((await s3.getBucketAcl({ Bucket: "bucket" })).Grants).toEqual(Grants);
});

it("hands a payload over before all of it has come, and past the limit on a body", async () => {
  const arrived = new PassThrough();
  const { endpoint } = await connect({
    async putObject({ Body }) {
      await once(Body.pipe(arrived), "finish");
      return {};
    },
  });
  const upload = request(`${endpoint}/bucket/key`, { method: "PUT", agent: false });
  upload.write("first");
  await once(arrived, "readable");
  upload.end(Buffer.alloc(9 * 1024 * 1024));
  const [body, [response]] = await Promise.all([buffer(arrived), once(upload, "response")]);
  expect([body.length, response.resume().statusCode]).toEqual([5 + 9 * 1024 * 1024, 200]);
});

it("sends a payload before all of it is there", async () => {
  const Body = new PassThrough();
  const { s3 } = await connect({ getObject: { Body, ContentType: "text/csv" } });
  Body.write("first ");
  const answer = await s3.getObject(OBJECT);
  Readable.from(["last"]).pipe(Body);
  expect([answer.ContentType, await text(answer.Body)]).toEqual(["text/csv", "first last"]);
});

it("fails in XML that the SDK reads", async () => {
  const missing = new AwsError("NoSuchKey", "No <key>.", { status: 404 });
  const { s3, endpoint } = await connect({ getObject: () => Promise.reject(missing), deleteObjects: {} });
  await expect(s3.getObject(OBJECT)).rejects.toMatchObject({ name: "NoSuchKey", message: "No <key>." });
  await expect(s3.getBucketCors({ Bucket: "bucket" })).rejects.toMatchObject({ name: "NotImplemented" });
  const malformed = await fetch(`${endpoint}/bucket?delete`, { method: "POST", body: "<Delete>" });
  expect([malformed.status, await malformed.text()]).toEqual([400, expect.stringContaining("<Code>MalformedXML<")]);
});
