import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { refusal } from "../support/clients.ts";
import { useSlipway } from "../support/slipway.ts";
import { BAD_TOKEN, filterAll, getPages, invalid, messagesOf, newStreams, put, T0 } from "./streams.ts";

const slipway = useSlipway(["--max-log-mib", "2"]);
const MIB = 1024 * 1024;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const inOrder = (...messages) => messages.map((message, i) => [i, message]);

it("pages in both directions as a sorted list would", async () => {
  const { logs } = slipway;
  const ms = fc.oneof(fc.integer({ min: 0, max: 3 }), fc.integer({ min: 0, max: 100_000 }));
  const lines = fc.array(fc.tuple(ms, fc.string({ unit: "binary", minLength: 1 })), { minLength: 1 });
  const batches = fc.array(fc.tuple(fc.constantFrom(0, 1), lines), { maxLength: 8 });
  const bound = fc.option(ms, { nil: undefined, freq: 2 }).map((value) => (value === undefined ? value : T0 + value));
  const query = fc.record({ limit: fc.integer({ min: 2, max: 12 }), startTime: bound, endTime: bound });
  const plain = (events) => events.map(({ timestamp, message }) => [timestamp - T0, message]);

  const property = fc.asyncProperty(batches, query, async (all, request) => {
    const streams = await newStreams(logs, "a", "b");
    const model = [[], []];
    for (const [i, batch] of all) {
      const sorted = batch.toSorted(([a], [b]) => a - b);
      await put(logs, streams[i], sorted);
      model[i] = [...model[i], ...sorted].sort(([a], [b]) => a - b);
    }
    const { startTime = 0, endTime = Infinity } = request;
    const between = (list, end) => list.filter(([at]) => T0 + at >= startTime && T0 + at < end);
    for (const startFromHead of [true, false]) {
      const pages = await getPages(logs, { ...streams[0], ...request, startFromHead });
      expect(plain(pages.flat())).toEqual(between(model[0], endTime));
      expect(pages).toHaveLength(Math.ceil(pages.flat().length / request.limit));
    }
    const filter = { logGroupName: streams[0].logGroupName, ...request };
    const { events } = await filterAll(logs, filter);
    for (const [i, { logStreamName }] of streams.entries()) {
      const own = events.filter((event) => event.logStreamName === logStreamName);
      expect(plain(own)).toEqual(between(model[i], endTime + 1));
    }
    expect(events).toEqual(events.toSorted((a, b) => a.timestamp - b.timestamp || a.ingestionTime - b.ingestionTime));
    expect(new Set(events.map(({ eventId }) => eventId)).size).toBe(events.length);
    expect((await filterAll(logs, { ...filter, startFromHead: false })).events).toEqual(events.toReversed());
  });
  await fc.assert(property, { numRuns: 20 });
});

describe("GetLogEvents", () => {
  it("gives the newest page by default, and turns round on the other token", async () => {
    const { logs } = slipway;
    const [stream] = await newStreams(logs, "s");
    await put(logs, stream, inOrder("one", "two", "three", "four"));
    const last = await logs.getLogEvents({ ...stream, startFromHead: false, limit: 1 });
    expect(last).toMatchObject({
      events: [{ timestamp: T0 + 3, message: "four", ingestionTime: expect.any(Number) }],
      nextForwardToken: expect.stringMatching(/^f\/\d{56}\/s$/),
      nextBackwardToken: expect.stringMatching(/^b\/\d{56}\/s$/),
    });
    const middle = await logs.getLogEvents({ ...stream, nextToken: last.nextBackwardToken, limit: 2 });
    expect(messagesOf(middle)).toEqual(["two", "three"]);
    expect(messagesOf(await logs.getLogEvents({ ...stream, nextToken: middle.nextForwardToken }))).toEqual(["four"]);
    expect(messagesOf(await logs.getLogEvents({ ...stream, limit: 2 }))).toEqual(["three", "four"]);
  });

  it.each([true, false])("follows a stream from empty with startFromHead %s", async (startFromHead) => {
    const { logs } = slipway;
    const [stream] = await newStreams(logs, "s");
    let { nextForwardToken } = await logs.getLogEvents({ ...stream, startFromHead, startTime: T0 });
    for (const message of ["first", "at the same time"]) {
      const follow = () => logs.getLogEvents({ ...stream, startFromHead: true, nextToken: nextForwardToken });
      expect(await follow()).toMatchObject({ events: [], nextForwardToken });
      await put(logs, stream, [[0, message]]);
      const page = await follow();
      expect(messagesOf(page)).toEqual([message]);
      ({ nextForwardToken } = page);
    }
  });

  it("ends a page at 10,000 events or 1 MB", async () => {
    const { logs } = slipway;
    const [many, large] = await newStreams(logs, "many", "large");
    await put(logs, many, Array(10_000).fill([0, "x"]));
    await put(logs, many, [[0, "y"]]);
    const quarter = "😀".repeat(65_529);
    await put(logs, large, inOrder(quarter, quarter, quarter));
    await put(logs, large, inOrder(quarter, quarter));
    const sizes = async (request) => (await getPages(logs, request)).map(({ length }) => length);
    expect(await sizes({ ...many, startFromHead: true })).toEqual([10_000, 1]);
    expect(await sizes(large)).toEqual([1, 4]);
  });

  it("refuses a made-up token, another stream's token and a limit over 10,000", async () => {
    const { logs } = slipway;
    const [stream, other] = await newStreams(logs, "s", "other");
    for (const nextToken of ["nonsense", "f/1/s", (await logs.getLogEvents(other)).nextForwardToken]) {
      expect(await refusal(logs.getLogEvents({ ...stream, nextToken }))).toEqual(BAD_TOKEN);
    }
    expect(await refusal(logs.getLogEvents({ ...stream, limit: 10_001 }))).toEqual(
      invalid(expect.stringContaining("Value '10001' at 'limit' failed to satisfy constraint")),
    );
  });
});

describe("PutLogEvents", () => {
  it.each([
    ["must be in chronological order", inOrder("a", "b").reverse()],
    ["Upload too large: 1048578 bytes", [[0, "é".repeat(MIB / 2 - 12)]]],
    ["cannot span more than 24 hours", [-DAY_MS - 1, 0].map((ms) => [ms, "a"])],
    ["less than or equal to 10000", Array(10_001).fill([0, "a"])],
    ["greater than or equal to 1", inOrder("a", "")],
  ])("stores nothing of a batch refused with '%s'", async (text, lines) => {
    const [stream] = await newStreams(slipway.logs, "s");
    expect(await refusal(put(slipway.logs, stream, lines))).toEqual(invalid(expect.stringContaining(text)));
    expect(messagesOf(await slipway.logs.getLogEvents(stream))).toEqual([]);
  });

  it("drops events that are too old, expired or too new, and keeps the rest", async () => {
    const { logs } = slipway;
    const [stream] = await newStreams(logs, "s");
    const rejected = async (...lines) => (await put(logs, stream, lines)).rejectedLogEventsInfo;
    const [old, expired, future] = [-15 * DAY_MS, -2 * DAY_MS, 4 * HOUR_MS].map((ms) => [ms, "dropped"]);
    expect(await rejected(old)).toEqual({ tooOldLogEventEndIndex: 1 });
    expect(await rejected(future)).toEqual({ tooNewLogEventStartIndex: 0 });
    expect(await rejected([0, "first"])).toBeUndefined();
    await logs.putRetentionPolicy({ logGroupName: stream.logGroupName, retentionInDays: 1 });
    expect(await rejected(old, expired, [1, "second"], future)).toEqual({
      tooOldLogEventEndIndex: 1,
      expiredLogEventEndIndex: 2,
      tooNewLogEventStartIndex: 3,
    });
    expect(messagesOf(await logs.getLogEvents(stream))).toEqual(["first", "second"]);
  });

  it("cuts the oldest lines past --max-log-mib, and marks the cut", async () => {
    const { logs } = slipway;
    const [stream] = await newStreams(logs, "s");
    // Each line counts as 1 KiB.
    const lines = Array.from({ length: 3_000 }, (_, i) => [i, String(i).padStart(4) + "é".repeat(497)]);
    for (let i = 0; i < lines.length; i += 1_000) await put(logs, stream, lines.slice(i, i + 1_000));
    const expected = [
      "[slipway] 952 earlier lines were cut from this stream. See --max-log-mib and --max-log-storage-mib.",
      ...lines.slice(952).map(([, message]) => message),
    ];
    expect(messagesOf({ events: (await getPages(logs, stream)).flat() })).toEqual(expected);
    expect(messagesOf(await filterAll(logs, { logGroupName: stream.logGroupName }))).toEqual(expected);
  });
});

describe("FilterLogEvents", () => {
  it("keeps an event's id as its stream grows, and ends with no token", async () => {
    const { logs } = slipway;
    const [stream] = await newStreams(logs, "s");
    const request = { logGroupName: stream.logGroupName, interleaved: true, startTime: T0, limit: 2 };
    await put(logs, stream, [[0, "same"]]);
    const [first] = (await logs.filterLogEvents(request)).events;
    await put(logs, stream, [[0, "same"]]);
    const { events, nextToken, searchedLogStreams } = await logs.filterLogEvents(request);
    expect(events).toMatchObject([first, { logStreamName: "s", eventId: expect.stringMatching(/^\d{56}$/) }]);
    expect(events[1].eventId).not.toBe(first.eventId);
    expect({ nextToken, searchedLogStreams }).toEqual({ nextToken: undefined, searchedLogStreams: [] });
  });

  it("narrows by stream names, by prefix and by pattern", async () => {
    const { logs } = slipway;
    const jobs = Array.from({ length: 102 }, (_, i) => `job/${i}`);
    const streams = await newStreams(logs, "web", ...jobs);
    await Promise.all(
      streams.map((stream, i) => put(logs, stream, [[i, `{"n":${i},"in":"${stream.logStreamName}"}`]])),
    );
    const found = async (request) => {
      const { events } = await filterAll(logs, { logGroupName: streams[0].logGroupName, limit: 40, ...request });
      return events.map(({ logStreamName }) => logStreamName);
    };
    expect(await found({ logStreamNames: ["job/7", "web", "web", "absent"] })).toEqual(["web", "job/7"]);
    expect(await found({ logStreamNamePrefix: "job/10" })).toEqual(["job/10", "job/100", "job/101"]);
    expect(await found({ logStreamNamePrefix: "job/" })).toEqual(jobs);
    expect(await found({ logStreamNamePrefix: "none" })).toEqual([]);
    expect(await found({ filterPattern: "{ $.n > 101 || $.in = web }", limit: 1 })).toEqual(["web", "job/101"]);
  });

  it("answers a costly pattern with an empty page and a token that leads on", async () => {
    const { logs } = slipway;
    const [stream] = await newStreams(logs, "s");
    await put(logs, stream, inOrder(...Array(100).fill("a".repeat(1_000)), "b"));
    const request = { logGroupName: stream.logGroupName, filterPattern: `%${"a*".repeat(100)}b%` };
    const { events, nextToken } = await logs.filterLogEvents(request);
    expect(events).toEqual([]);
    expect(messagesOf(await logs.filterLogEvents({ ...request, nextToken }))).toEqual(["b"]);
  });

  it.each([
    [{ filterPattern: "{ $.a = " }, "Invalid filter pattern"],
    [{ nextToken: "nonsense" }, BAD_TOKEN.message],
    [{ logStreamNames: ["s"], logStreamNamePrefix: "s" }, "mutually exclusive"],
    [{ startFromHead: false, startTime: 0 }, "Jan 1, 2024"],
    [{ logGroupName: undefined }, "logGroupIdentifier"],
  ])("refuses %j", async (request, text) => {
    const [{ logGroupName }] = await newStreams(slipway.logs, "s");
    const error = await refusal(slipway.logs.filterLogEvents({ logGroupName, ...request }));
    expect(error).toEqual(invalid(expect.stringContaining(text)));
  });
});
