import { paginateDescribeLogGroups, paginateDescribeLogStreams } from "@aws-sdk/client-cloudwatch-logs";
import { describe, expect, it } from "vitest";
import { refusal, uniqueName } from "../support/clients.ts";
import { useSlipway } from "../support/slipway.ts";
import { BAD_TOKEN, GROUP_NOT_FOUND, invalid, messagesOf, newStreams, put, STREAM_NOT_FOUND, T0 } from "./streams.ts";

const slipway = useSlipway();
const arnOf = (name) => `arn:aws:logs:us-east-1:000000000000:log-group:${name}`;
const namesOf = ({ logGroups }) => logGroups.map(({ logGroupName }) => logGroupName);
const describeGroup = async (name) =>
  (await slipway.logs.describeLogGroups({ logGroupIdentifiers: [name] })).logGroups[0];

describe("groups", () => {
  it("describes a group as AWS does", async () => {
    const [stream] = await newStreams(slipway.logs, "s");
    const { logGroupName } = stream;
    await put(slipway.logs, stream, [[0, "é"]]);
    expect(await describeGroup(logGroupName)).toEqual({
      logGroupName,
      arn: `${arnOf(logGroupName)}:*`,
      logGroupArn: arnOf(logGroupName),
      creationTime: expect.any(Number),
      logGroupClass: "STANDARD",
      deletionProtectionEnabled: false,
      metricFilterCount: 0,
      storedBytes: 28,
    });
    expect(await refusal(slipway.logs.createLogGroup({ logGroupName }))).toMatchObject({
      name: "ResourceAlreadyExistsException",
      message: "The specified log group already exists",
    });
    expect(namesOf(await slipway.as({ region: "eu-west-1" }).logs.describeLogGroups({}))).toEqual([]);
  });

  it.each(["has space", "aws/reserved", "x".repeat(513)])("refuses the name %s", async (logGroupName) => {
    expect(await refusal(slipway.logs.createLogGroup({ logGroupName }))).toEqual(invalid(expect.any(String)));
  });

  it("pages by name, 50 at a time", async () => {
    const { logs } = slipway.as({ account: "111111111111" });
    const names = Array.from({ length: 52 }, (_, i) => `/g/${100 + i}`);
    await Promise.all([...names, "/h"].map((logGroupName) => logs.createLogGroup({ logGroupName })));
    const pages = [];
    for await (const page of paginateDescribeLogGroups({ client: logs }, { logGroupNamePrefix: "/g" })) {
      pages.push(namesOf(page));
    }
    expect(pages).toEqual([names.slice(0, 50), names.slice(50)]);
    expect(await refusal(logs.describeLogGroups({ nextToken: "nonsense" }))).toEqual(BAD_TOKEN);
  });

  it("filters by pattern, class, tags and account", async () => {
    const { logs } = slipway.as({ account: "222222222222" });
    await logs.createLogGroup({ logGroupName: "app/web", tags: { stage: "Production" } });
    await logs.createLogGroup({ logGroupName: "old/app", tags: { stage: "test" }, logGroupClass: "INFREQUENT_ACCESS" });
    await logs.createLogGroup({ logGroupName: "other" });
    const list = async (request) => namesOf(await logs.listLogGroups(request));
    expect(await list({ logGroupNamePattern: "^app|the" })).toEqual(["app/web", "other"]);
    expect(await list({ logGroupClass: "INFREQUENT_ACCESS" })).toEqual(["old/app"]);
    expect(await list({ logGroupTags: [{ key: "stage" }] })).toEqual(["app/web", "old/app"]);
    expect(await list({ logGroupTags: [{ key: "stage", values: ["prod*"] }] })).toEqual(["app/web"]);
    expect(await list({ logGroupTags: [{ key: "stage", values: ["!Production"] }] })).toEqual(["old/app"]);
    expect(await list({ includeLinkedAccounts: true, accountIdentifiers: ["333333333333"] })).toEqual([]);
    expect((await logs.describeLogGroups({ logGroupNamePattern: "/we" })).logGroups).toEqual([
      { logGroupName: "app/web", arn: expect.any(String), creationTime: expect.any(Number) },
    ]);
    for (const call of [
      () => logs.listLogGroups({ fieldIndexNames: ["id"] }),
      () => logs.describeLogGroups({ logGroupNamePattern: "a", logGroupNamePrefix: "a" }),
      () => logs.describeLogGroups({ logGroupIdentifiers: ["other"], logGroupNamePrefix: "a" }),
    ]) {
      expect(await refusal(call())).toEqual(invalid(expect.any(String)));
    }
  });

  it("sets and clears retention", async () => {
    const { logs } = slipway;
    const [{ logGroupName }] = await newStreams(logs, "s");
    await logs.putRetentionPolicy({ logGroupName, retentionInDays: 7 });
    expect(await refusal(logs.putRetentionPolicy({ logGroupName, retentionInDays: 2 }))).toEqual(
      invalid(expect.stringContaining("Invalid retention value")),
    );
    expect((await describeGroup(logGroupName)).retentionInDays).toBe(7);
    await logs.deleteRetentionPolicy({ logGroupName });
    expect(await describeGroup(logGroupName)).not.toHaveProperty("retentionInDays");
    expect(await refusal(logs.deleteRetentionPolicy({ logGroupName: "missing" }))).toEqual(GROUP_NOT_FOUND);
  });

  it("deletes a group with its streams, unless it is protected", async () => {
    const { logs } = slipway;
    const [stream] = await newStreams(logs, "s");
    const { logGroupName } = stream;
    const protect = (deletionProtectionEnabled) =>
      logs.putLogGroupDeletionProtection({ logGroupIdentifier: logGroupName, deletionProtectionEnabled });
    await put(logs, stream, [[0, "old"]]);
    await protect(true);
    expect((await refusal(logs.deleteLogGroup({ logGroupName }))).name).toBe("ValidationException");
    expect((await refusal(logs.deleteLogStream(stream))).name).toBe("ValidationException");
    await protect(false);
    await logs.deleteLogGroup({ logGroupName });
    expect(await refusal(logs.getLogEvents(stream))).toEqual(GROUP_NOT_FOUND);
    expect(await refusal(logs.deleteLogGroup({ logGroupName }))).toEqual(GROUP_NOT_FOUND);
    await logs.createLogGroup({ logGroupName });
    expect(await refusal(logs.getLogEvents(stream))).toEqual(STREAM_NOT_FOUND);
    expect(messagesOf(await logs.filterLogEvents({ logGroupName }))).toEqual([]);
  });

  it("sets and removes a group's KMS key", async () => {
    const { logs } = slipway;
    const [{ logGroupName }] = await newStreams(logs, "s");
    const read = async () => (await logs.describeLogGroups({ logGroupNamePrefix: logGroupName })).logGroups[0];
    const { logGroupArn: resourceIdentifier } = await read();
    await logs.associateKmsKey({ logGroupName, kmsKeyId: "arn:aws:kms:us-east-1:000000000000:key/1" });
    for (const request of [{}, { logGroupName, resourceIdentifier }]) {
      expect((await refusal(logs.disassociateKmsKey(request))).name).toBe("InvalidParameterException");
    }
    expect((await read()).kmsKeyId).toBe("arn:aws:kms:us-east-1:000000000000:key/1");
    await logs.disassociateKmsKey({ resourceIdentifier });
    expect(await read()).not.toHaveProperty("kmsKeyId");
  });
});

describe("tags", () => {
  it("shares one set between the new operations and the old", async () => {
    const { logs } = slipway;
    const logGroupName = uniqueName("tagged");
    const resourceArn = arnOf(logGroupName);
    await logs.createLogGroup({ logGroupName, tags: { a: "1", b: "2", c: "3" } });
    await logs.tagResource({ resourceArn, tags: { a: "new" } });
    await logs.tagLogGroup({ logGroupName, tags: { constructor: "" } });
    await logs.untagResource({ resourceArn, tagKeys: ["b", "absent"] });
    await logs.untagLogGroup({ logGroupName, tags: ["c"] });
    const expected = Object.entries({ a: "new", constructor: "" });
    expect(Object.entries((await logs.listTagsForResource({ resourceArn })).tags)).toEqual(expected);
    expect(Object.entries((await logs.listTagsLogGroup({ logGroupName })).tags)).toEqual(expected);
  });

  it("refuses a 51st tag, and anything but the ARN of one of the caller's groups", async () => {
    const { logs } = slipway;
    const logGroupName = uniqueName("tagged");
    const tags = Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`k${i}`, "v"]));
    await logs.createLogGroup({ logGroupName, tags });
    const tag = (resourceArn) => refusal(logs.tagResource({ resourceArn, tags: { more: "v" } }));
    expect((await tag(arnOf(logGroupName))).name).toBe("TooManyTagsException");
    expect((await tag(`${arnOf(logGroupName)}:*`)).name).toBe("InvalidParameterException");
    expect((await tag(logGroupName)).name).toBe("ValidationException");
    expect(await tag(arnOf(logGroupName).replace("us-east-1", "eu-west-1"))).toEqual(GROUP_NOT_FOUND);
    expect((await logs.listTagsLogGroup({ logGroupName })).tags).toEqual(tags);
  });
});

describe("streams", () => {
  it("gives event times only once there are events", async () => {
    const { logs } = slipway;
    const [empty, used] = await newStreams(logs, "empty", "used/é");
    await put(logs, used, [[5, "second"]]);
    const { nextSequenceToken } = await put(logs, used, [[2, "first"]]);
    const common = ({ logGroupName, logStreamName }) => ({
      logStreamName,
      arn: `${arnOf(logGroupName)}:log-stream:${logStreamName}`,
      creationTime: expect.any(Number),
      storedBytes: 0,
    });
    expect((await logs.describeLogStreams({ logGroupIdentifier: arnOf(used.logGroupName) })).logStreams).toEqual([
      common(empty),
      {
        ...common(used),
        firstEventTimestamp: T0 + 2,
        lastEventTimestamp: T0 + 5,
        lastIngestionTime: expect.any(Number),
        uploadSequenceToken: nextSequenceToken,
      },
    ]);
  });

  it("pages by name or by last event, in either direction", async () => {
    const { logs } = slipway;
    const streams = await newStreams(logs, "b1", "a", "b2");
    for (const [i, stream] of streams.entries()) await put(logs, stream, [[i, "line"]]);
    const names = async (request) => {
      const found = [];
      const input = { logGroupName: streams[0].logGroupName, ...request };
      for await (const page of paginateDescribeLogStreams({ client: logs, pageSize: 2 }, input)) {
        found.push(...page.logStreams.map(({ logStreamName }) => logStreamName));
      }
      return found;
    };
    expect(await names({})).toEqual(["a", "b1", "b2"]);
    expect(await names({ logStreamNamePrefix: "b", descending: true })).toEqual(["b2", "b1"]);
    expect(await names({ orderBy: "LastEventTime", descending: true })).toEqual(["b2", "a", "b1"]);
    expect(await refusal(names({ orderBy: "LastEventTime", logStreamNamePrefix: "b" }))).toEqual(
      invalid("Cannot order by LastEventTime with a logStreamNamePrefix."),
    );
    expect(await refusal(names({ logGroupIdentifier: "both" }))).toMatchObject({
      name: "ValidationException",
      message: "LogGroup name and LogGroup ARN are mutually exclusive parameters.",
    });
  });

  it("refuses a repeated name, a bad name and a missing group", async () => {
    const [stream] = await newStreams(slipway.logs, "s");
    const create = (names) => refusal(slipway.logs.createLogStream({ ...stream, ...names }));
    expect(await create({})).toMatchObject({
      name: "ResourceAlreadyExistsException",
      message: "The specified log stream already exists",
    });
    expect(await create({ logStreamName: "a:b" })).toEqual(invalid(expect.stringContaining("logStreamName")));
    expect(await create({ logGroupName: "missing" })).toEqual(GROUP_NOT_FOUND);
  });

  it("deletes one stream, and starts its namesake empty", async () => {
    const { logs } = slipway;
    const [doomed, other] = await newStreams(logs, "doomed", "other");
    await put(logs, doomed, [[0, "gone"]]);
    await put(logs, other, [[1, "kept"]]);
    await logs.deleteLogStream(doomed);
    expect(await refusal(logs.deleteLogStream(doomed))).toEqual(STREAM_NOT_FOUND);
    expect(await refusal(put(logs, doomed, [[2, "late"]]))).toEqual(STREAM_NOT_FOUND);
    await logs.createLogStream(doomed);
    expect(messagesOf(await logs.filterLogEvents({ logGroupName: other.logGroupName }))).toEqual(["kept"]);
  });
});
