import { once } from "node:events";
import { createServer, request } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { refusal } from "../support/clients.ts";
import { until } from "../support/jobs.ts";
import { launch, SLIPWAY } from "../support/process.ts";
import { useSlipway } from "../support/slipway.ts";
import { blobFilesOf, createBucket } from "./support.ts";

// An upstream that has just enough of SQS, and can be down.
const queue = { isUp: false, messages: [] };
const upstream = createServer(async (call, response) => {
  const { MessageBody } = await json(call);
  if (queue.isUp && MessageBody) queue.messages.push(JSON.parse(MessageBody));
  response.writeHead(queue.isUp ? 200 : 503).end(JSON.stringify({ QueueUrl: "http://localhost/queue" }));
});
beforeAll(async () => {
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  slipway.env.SLIPWAY_UPSTREAM = `http://127.0.0.1:${upstream.address().port}`;
});
afterAll(() => void upstream.close());
const slipway = useSlipway([], { SLIPWAY_LOCAL_SERVICES: "s3" });

const admin = async (route) => (await fetch(`${slipway.url}/_slipway/${route}`, { method: "POST" })).json();
const fileCountReaches = (count) => until(async () => expect(blobFilesOf(slipway)).toHaveLength(count));

/** An upload of ten bytes, of which five are sent. */
function beginUpload(path) {
  const upload = request(slipway.url + path, { method: "PUT", headers: { "content-length": 10 } }).on(
    "error",
    () => {},
  );
  upload.write("01234");
  return upload;
}

it("keeps through kill -9 what was acknowledged and its notification, and nothing of half a write", async () => {
  const { Bucket, call, put, text, keys } = await createBucket(slipway);
  const Filter = { Key: { FilterRules: [{ Name: "suffix", Value: ".csv" }] } };
  const QueueConfigurations = [
    { QueueArn: "arn:aws:sqs:us-east-1:000000000000:landed", Events: ["s3:ObjectCreated:*"], Filter },
  ];
  await call("putBucketNotificationConfiguration", {
    NotificationConfiguration: { QueueConfigurations },
    SkipDestinationValidation: true,
  });
  await put("other", "1");
  await put("a b.csv", "whole");
  beginUpload(`/${Bucket}/other`);
  await fileCountReaches(3);
  await slipway.stop("SIGKILL");
  queue.isUp = true;
  await slipway.start();

  await until(async () =>
    expect(queue.messages).toMatchObject([{ Records: [{ s3: { object: { key: "a+b.csv", size: 5 } } }] }]),
  );
  expect([await keys(), await text("a b.csv"), await text("other")]).toEqual([["a b.csv", "other"], "whole", "1"]);
  await admin("reconcile");
  expect(blobFilesOf(slipway)).toHaveLength(2);
});

it("frees the bytes of what is reset, replaced, given up or deleted, but not of what is being written or read", async () => {
  await admin("reset");
  expect(blobFilesOf(slipway)).toEqual([]);
  const { Bucket, call, put, text } = await createBucket(slipway);
  const [finished, dropped] = [beginUpload(`/${Bucket}/a`), beginUpload(`/${Bucket}/b`)];
  await fileCountReaches(2);
  expect((await admin("reconcile")).findings).toEqual([]);
  dropped.destroy();
  (await once(finished.end("56789"), "response"))[0].resume();
  expect(await text("a")).toBe("0123456789");
  await put("a", Buffer.alloc(16 * 1024 * 1024));
  await fileCountReaches(1);
  const { Body } = await call("getObject", { Key: "a" });
  await call("deleteObject", { Key: "a" });
  expect((await Body.transformToByteArray()).length).toBe(16 * 1024 * 1024);
  await fileCountReaches(0);
  expect(await refusal(text("b"))).toMatchObject({ name: "NoSuchKey" });
});

it("stays healthy while the upstream is down, and says so, as doctor does", async () => {
  expect(await slipway.health()).toMatchObject({ code: 200, upstream: { available: true } });
  upstream.close().closeAllConnections();
  expect(await slipway.health()).toMatchObject({ code: 200, status: "ok", upstream: { available: false } });
  const { code, stdout } = await launch([...SLIPWAY, "doctor", "--endpoint", slipway.url]).exited;
  expect([code, stdout]).toEqual([1, expect.stringMatching(/problem +upstream +It is not answering at http/)]);
});
